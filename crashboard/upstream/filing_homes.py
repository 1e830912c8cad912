"""Filings stay with the issue where they were recorded, through merges, joins and splits."""

from crashboard.upstream.models import Filing
from ingest.issues.family import Family
from ingest.issues.parts import returned_parts
from ingest.models import Issue


def copy_to_part(home: Issue, part: Issue, **_: object) -> None:
    """Give an issue that was split off the filings that its crashes were shown with."""
    copies = list(home.survivor().filings.all())
    for filing in copies:
        filing.pk, filing.issue, filing.home, filing.copied_from = None, part, part, home
    Filing.objects.bulk_create(copies, ignore_conflicts=True)


def update_copies(survivor: Issue) -> None:
    """After a filing changed, copy it anew to the parts that were split off and came back."""
    for part in returned_parts(Family.of(survivor)):
        Filing.objects.filter(home=part, copied_from__isnull=False).delete()
        copy_to_part(survivor, part)


def show_on_survivor(family: Family, **_: object) -> None:
    """Show every member's filings on the survivor, except copies that add nothing to it."""
    filings = list(Filing.objects.filter(home__in=family.members).order_by("home_id", "pk"))
    copies, references = [], set()
    for filing in filings:
        if filing.copied_from_id and filing.home_id != family.survivor.pk:
            copies.append(filing)
        else:
            references.add(filing.reference)
            _show(filing, family.survivor.pk)
    for copy in copies:
        if copy.copied_from_id in family.members or copy.reference in references:
            _show(copy, copy.home_id)
        else:
            references.add(copy.reference)
            _show(copy, family.survivor.pk)


def _show(filing: Filing, issue_id: int) -> None:
    if filing.issue_id != issue_id:
        Filing.objects.filter(pk=filing.pk).update(issue=issue_id)
