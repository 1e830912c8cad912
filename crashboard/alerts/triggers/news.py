"""New issues and regressions. As in a digest, they are found by their serials."""

from collections.abc import Iterator, Mapping

from django.db.models import Q
from django.utils import timezone

from crashboard.alerts.announce import Alert
from crashboard.alerts.models import Event
from crashboard.alerts.triggers.liveness import MAX_DELAY
from crashboard.alerts.triggers.models import Arrival
from ingest.models import Activity, Issue, Project


def find(project: Project, arrivals: list[Arrival], live_counts: Mapping[int, int]) -> list[Alert]:
    """`live_counts` says how many of the arrivals' crashes each issue has."""
    with_serials = [arrival for arrival in arrivals if arrival.through > arrival.after]
    if not with_serials or not project.channels.shared().exists():
        return []
    alerts: list[Alert] = []
    for arrival in with_serials:
        alerts += _new_issues(arrival, live_counts)
        alerts += _regressions(arrival, live_counts)
    return alerts


def _new_issues(arrival: Arrival, live_counts: Mapping[int, int]) -> Iterator[Alert]:
    in_range = Q(serial__gt=arrival.after, serial__lte=arrival.through)
    # A signature that joined an issue on arrival is new once symbols take it out again.
    left = Activity.objects.filter(
        in_range, kind=Activity.Kind.SEPARATED, issue__project=arrival.project_id
    )
    left_ids = list(left.values_list("issue", flat=True))
    issues = Issue.objects.live().filter(in_range | Q(pk__in=left_ids), project=arrival.project_id)
    for issue in issues.exclude(status=Issue.Status.IGNORED).order_by("serial"):
        if issue.pk in live_counts and not _is_imported(issue, live_counts[issue.pk]):
            yield Alert(Event.NEW, issue, happened_at=arrival.created_at)


def _is_imported(issue: Issue, live_count: int) -> bool:
    """An import of old crashes may reach up to today."""
    has_old_crashes = issue.first_seen and timezone.now() - issue.first_seen > MAX_DELAY
    return bool(has_old_crashes) and live_count < issue.count / 2


def _regressions(arrival: Arrival, live_counts: Mapping[int, int]) -> Iterator[Alert]:
    regressions = Activity.objects.filter(
        kind=Activity.Kind.REGRESSED, serial__gt=arrival.after, serial__lte=arrival.through
    ).filter(issue__project=arrival.project_id, issue__is_deleted=False)
    for activity in regressions.select_related("issue").order_by("serial"):
        issue, version = activity.issue.survivor(), activity.text
        if issue.pk in live_counts and issue.status == Issue.Status.OPEN:
            note = f"Back in {version}." if version else "Back after its fix."
            yield Alert(Event.REGRESSED, issue, version, note, happened_at=arrival.created_at)
