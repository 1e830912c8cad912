"""How much chance each of two releases had to show an issue."""

from collections import Counter
from datetime import date
from functools import cached_property

from django.db.models import Sum

from ingest.counts import installs
from ingest.models import Project, ReleaseDay
from ingest.releases.coverage import Os, covering_os
from ingest.releases.queries import session_totals


class Exposure:
    """The sessions of both releases. If either has none, all of their crashes stand in."""

    def __init__(self, project: Project, version: str, against: str) -> None:
        self._project, self._version, self._against = project, version, against
        self._days: dict[str, Counter[date]] = {version: Counter(), against: Counter()}
        posted: Counter[str] = Counter()
        rows = session_totals(project, ("app_version", "day"), app_version__in=[version, against])
        for (release, day), totals in rows.items():
            self._days[release][day] = totals.sessions
            posted[release] += totals.posted
        # Posted sessions are not counted the way an SDK's are.
        sources = {posted[release] > self.total(release) / 2 for release in self._days}
        self.by_share = len(sources) > 1 or not all(self._days.values())
        if self.by_share:
            self._days = {release: _crashes_by_day(project, release) for release in self._days}

    def total(self, release: str) -> int:
        return self._days[release].total()

    def by_day(self, release: str) -> Counter[date]:
        return self._days[release]

    def os_factor(self, crashes: Counter[Os]) -> float | None:
        """Return how much more prone the release's sessions are to an issue, by their OS alone.

        It is None if only one of the releases has run where the issue has these crashes.
        """
        ours, theirs = self._sessions_by_os
        if not _states_os(ours) or not _states_os(theirs):
            return 1 if self._has_run_on({name for name, _ in crashes if name}) else None
        expected = baseline_expected = 0.0
        both = ours + theirs
        for crash_os, count in crashes.items():
            if os := covering_os(crash_os, both):
                expected += count * ours[os] / both[os]
                baseline_expected += count * theirs[os] / both[os]
        if not expected or not baseline_expected:
            return None if expected or baseline_expected else 1
        return (expected / ours.total()) / (baseline_expected / theirs.total())

    @cached_property
    def _sessions_by_os(self) -> tuple[Counter[Os], Counter[Os]]:
        found: dict[str, Counter[Os]] = {release: Counter() for release in self._days}
        if not self.by_share:
            by = ("app_version", "os_name", "os_version")
            rows = session_totals(self._project, by, app_version__in=list(self._days))
            for (release, name, version), totals in rows.items():
                found[release][name, version] = totals.sessions
        return found[self._version], found[self._against]

    def _has_run_on(self, os_names: set[str]) -> bool:
        """Where sessions do not tell, a release that crashes only on Android is not out on iOS."""
        return not os_names or all(not seen or seen & os_names for seen in self._crashing_os_names)

    @cached_property
    def _crashing_os_names(self) -> list[set[str]]:
        rows = ReleaseDay.objects.filter(project=self._project).exclude(os_name="")
        names = rows.values_list("os_name", flat=True).distinct()
        return [set(names.filter(release=release)) for release in self._days]


def _states_os(sessions: Counter[Os]) -> bool:
    return sessions["", ""] < sessions.total() / 2


def _crashes_by_day(project: Project, release: str) -> Counter[date]:
    """Count an installation once a day, or its crash loop would shrink every other share."""
    rows = ReleaseDay.objects.filter(project=project, release=release, is_certain=True)
    crashes = Counter(dict(rows.values_list("day").annotate(Sum("count"))))
    for day, known in installs.of_release_days(project, release).items():
        crashes[day] -= known.same_day_repeats
    return +crashes
