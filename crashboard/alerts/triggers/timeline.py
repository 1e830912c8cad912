"""An issue's crashes over time, read from the database for `rises`."""

from datetime import datetime, timedelta
from functools import cached_property
from statistics import median

from django.conf import settings
from django.db import connection
from django.db.models import Min
from django.utils import timezone

from crashboard.alerts.triggers import sessions
from crashboard.alerts.triggers.liveness import is_live
from crashboard.alerts.triggers.rises import Period, SampledCrash, like_before
from ingest.models import Crash, Issue, Project

#: So many of a window's latest crashes are read to tell crash loops from a spike.
SAMPLE_SIZE = 1_000
#: Without sessions, traffic is told from so many of the project's commonest issues.
MIN_PEERS, MAX_PEERS = 5, 15

# A check counts several periods of every issue that crashed. Building this statement with the ORM
# would take ten times as long as running it, which reads only an index.
_COUNT = f"""
    SELECT COUNT(*) FROM "{Crash._meta.db_table}"
    WHERE "issue_id" = %s AND "occurred_at" > %s AND "occurred_at" <= %s"""


class ProjectTimelines:
    """What the timelines of a project's issues share during one check."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._session_growth: dict[Period, float | None] = {}
        self._crash_growth: dict[tuple[int, Period], float] = {}

    def of(self, issue: Issue) -> "IssueTimeline":
        return IssueTimeline(issue, self)

    @cached_property
    def first_seen(self) -> datetime:
        return _since(self.project.issues.aggregate(first=Min("first_seen"))["first"])

    def traffic_growth(self, period: Period, issue: Issue) -> float:
        """Go by sessions, or else by how much the project's other issues have grown."""
        if period not in self._session_growth:
            self._session_growth[period] = sessions.growth(self.project, period)
        by_sessions = self._session_growth[period]
        if by_sessions is not None:
            return by_sessions
        peers = [peer for peer in self._commonest if peer.pk != issue.pk]
        if len(peers) < MIN_PEERS:
            return 1
        return median(self._growth_of(peer, period) for peer in peers)

    @cached_property
    def _commonest(self) -> list[Issue]:
        issues = Issue.objects.live().filter(project=self.project)
        now = timezone.now()
        established = issues.filter(
            first_seen__lt=now - timedelta(hours=1), last_seen__gt=now - timedelta(days=1)
        )
        return list(established.order_by("-count", "pk")[:MAX_PEERS])

    def _growth_of(self, peer: Issue, period: Period) -> float:
        if (peer.pk, period) not in self._crash_growth:
            timeline = self.of(peer)
            usual = max(like_before(timeline, period), 1)
            self._crash_growth[peer.pk, period] = timeline.count(period) / usual
        return self._crash_growth[peer.pk, period]


class IssueTimeline:
    def __init__(self, issue: Issue, shared: ProjectTimelines) -> None:
        self._issue = issue
        self._shared = shared
        self.first_seen = _since(issue.first_seen)

    def project_first_seen(self) -> datetime:
        return self._shared.first_seen

    def count(self, period: Period) -> int:
        start, end = map(connection.ops.adapt_datetimefield_value, period)
        with connection.cursor() as cursor:
            cursor.execute(_COUNT, [self._issue.pk, start, end])
            return int(cursor.fetchone()[0])

    def sample(self, period: Period) -> list[SampledCrash]:
        crashes = self._issue.crashes.filter(
            occurred_at__gt=period.start, occurred_at__lte=period.end
        ).order_by("-occurred_at")
        rows = crashes.values_list("install", "occurred_at", "received_at", "upload__sender")
        sample = []
        for install, occurred_at, received_at, sender in rows[:SAMPLE_SIZE]:
            sample.append(SampledCrash(install, is_live(occurred_at, received_at, sender or "")))
        return sample

    def traffic_growth(self, period: Period) -> float:
        return self._shared.traffic_growth(period, self._issue)


def _since(first_seen: datetime | None) -> datetime:
    """The time of crashes that retention has pruned must not be taken for a quiet one."""
    now = timezone.now()
    if days := settings.CRASHBOARD_KEEP_CRASHES_DAYS:
        return max(first_seen or now, now - timedelta(days))
    return first_seen or now
