"""The charts of some releases over time, which the list and a release's page share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from django.urls import reverse

from crashboard.dashboard.presenters.charts import MIN_PEAK
from crashboard.dashboard.presenters.line_charts import Axis, Line, LineChart
from crashboard.dashboard.presenters.palette import ReleasePalette
from crashboard.display.numbers import compact, crash_free, percent
from crashboard.releases.summary import DayFigures, Summary, by_day
from crashboard.stats.trends import last_days, today
from ingest.counts import installs
from ingest.models import Project, ReleaseDay, SessionDay

#: The values of `?days=`, and their labels.
RANGES = {"7": "7d", "30": "30d", "90": "90d", "365": "1y"}
#: Below both of these, one crash moves a day's rate so far that it would flatten the other lines.
FEW_SESSIONS, SMALL_ADOPTION = 1_000, 0.1


def _percent_tick(share: float) -> str:
    return f"{100 * share:g}%"


SHARE = Axis(percent, _percent_tick, min_span=0.2)
CRASH_FREE = Axis(crash_free, _percent_tick, min_span=0.0004, top=1)
COUNT = Axis("{:,.0f}".format, lambda tick: compact(round(tick)), min_span=MIN_PEAK, is_whole=True)


@dataclass(frozen=True)
class ReleaseCharts:
    project: Project
    #: Oldest first, so that the newest is drawn on top.
    versions: Sequence[str]
    palette: ReleasePalette
    params: Mapping[str, str]
    #: The release that the page is about. Its rate is drawn however few sessions it has.
    subject: Summary | None = None

    ranges = tuple(RANGES.items())

    @property
    def range(self) -> str:
        """By default a month, or three if that would hide the subject's rollout."""
        if self.params.get("days") in RANGES:
            return self.params["days"]
        first_day = self.subject.first_day if self.subject else None
        return "90" if first_day and (self._last_day - first_day).days >= 30 else "30"

    @property
    def as_table(self) -> bool:
        return self.params.get("view") == "table"

    @cached_property
    def days(self) -> list[date]:
        return last_days(int(self.range), self._last_day)

    def adoption(self) -> LineChart:
        return self._chart("Adoption", SHARE, lambda _, day: day.adoption or None)

    def crash_free(self) -> LineChart:
        return self._chart("Crash-free sessions", CRASH_FREE, self._crash_free)

    def crash_shares(self) -> LineChart:
        return self._chart(
            "Share of crashes", SHARE, lambda _, day: day.crash_share, from_first_use=True
        )

    def crashes(self) -> LineChart:
        return self._chart("Crashes", COUNT, lambda _, day: day.crashes, from_first_use=True)

    def installs(self) -> LineChart:
        counts = {
            version: installs.of_release_days(self.project, version) for version in self.versions
        }

        def affected(version: str, day: DayFigures) -> int | None:
            """Crashes that name no installation leave a gap, since their number is unknown."""
            if day.day in counts[version]:
                return counts[version][day.day].count
            return 0 if counts[version] and not day.crashes else None

        return self._chart("Installations affected", COUNT, affected, from_first_use=True)

    @cached_property
    def _last_day(self) -> date:
        """End with the last sign of life, so that an old release's charts are not empty."""
        return _last_use(self.project, [self.subject.version] if self.subject else self.versions)

    @cached_property
    def _figures(self) -> dict[str, list[DayFigures]]:
        return by_day(self.project, self.versions, self.days)

    def _crash_free(self, version: str, day: DayFigures) -> float | None:
        is_marginal = day.sessions.sessions < FEW_SESSIONS and (day.adoption or 0) < SMALL_ADOPTION
        is_subject = self.subject and self.subject.version == version
        return None if is_marginal and not is_subject else day.sessions.crash_free

    def _chart(
        self,
        title: str,
        axis: Axis,
        value_of: Callable[[str, DayFigures], float | None],
        *,
        from_first_use: bool = False,
    ) -> LineChart:
        """With `from_first_use`, the zeros before a release's first crash or session are gaps."""
        lines = []
        for version, days in self._figures.items():
            start = _first_use(days) if from_first_use else 0
            values = [None] * start + [value_of(version, day) for day in days[start:]]
            if any(value is not None for value in values):
                url = reverse("release", args=[self.project.slug, version])
                lines.append(Line(version, self.palette.css(version), values, url))
        return LineChart(title, self.days, lines, axis)


def _first_use(days: list[DayFigures]) -> int:
    in_use = (index for index, day in enumerate(days) if day.crashes or day.sessions.sessions)
    return next(in_use, len(days))


def _last_use(project: Project, versions: Sequence[str]) -> date:
    crashes = ReleaseDay.objects.filter(project=project, release__in=versions)
    sessions = SessionDay.objects.filter(project=project, app_version__in=versions)
    latest = [
        rows.values_list("day", flat=True).order_by("day").last() for rows in (crashes, sessions)
    ]
    return max(filter(None, latest), default=today())
