"""Issues that regrouping split off and has since put back, with nothing decided on them.

Their status, assignee and filings are mere copies, which follow those of the issue that they are
in. So if they are split off again, they start as a new part would, under their old number.
"""

from django.db.models import Exists, OuterRef

from ingest.issues.family import Family
from ingest.models import Activity, Issue

_BY_REGROUPING = [
    Activity.Kind.SPLIT,
    Activity.Kind.JOINED,
    Activity.Kind.SEPARATED,
    Activity.Kind.ADJUSTED,
    Activity.Kind.NEW_OS,
]


def returned_parts(family: Family) -> list[Issue]:
    joined = []
    for member in family.members.values():
        if member.is_joined and member.merged_into_id == family.survivor.pk:
            joined.append(member.pk)
    if not joined:
        return []
    history = Activity.objects.filter(issue=OuterRef("issue"))
    splits = Activity.objects.filter(
        ~Exists(history.exclude(kind__in=_BY_REGROUPING)),
        issue__in=joined,
        kind=Activity.Kind.SPLIT,
    )
    rows = splits.values_list("issue", "other")
    return [family.members[pk] for pk, parent_id in rows if parent_id in family.members]
