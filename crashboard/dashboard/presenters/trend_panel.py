"""The trend panel that the issue and OS pages share: its controls and its chart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from crashboard.dashboard.presenters import rate_chart
from crashboard.dashboard.presenters.charts import Chart
from crashboard.dashboard.presenters.palette import COLOURS, Palette, release_colours
from crashboard.dashboard.presenters.rate_chart import RateChart
from crashboard.stats import issue_rates, trends
from crashboard.stats.os_versions import OsVersion
from crashboard.stats.trends import Trend
from ingest.models import Issue, Project
from ingest.releases.order import Release

#: The values of `?days=`.
RANGES: dict[str, int | None] = {"7": 7, "30": 30, "90": 90, "365": 365, "all": None}
_LABELS = {"7": "7d", "30": "30d", "90": "90d", "365": "1y", "all": "All"}
#: With more series than this, a chart starts with major versions.
MAX_EXACT = COLOURS + 3


@dataclass(frozen=True)
class TrendPanel:
    chart: Chart
    #: A key of `RANGES`.
    range: str
    by: str
    as_table: bool
    #: How many crashes there are over all time.
    total: int
    offers_app_versions: bool = False
    offers_rate: bool = False
    #: It is shown in place of the chart.
    rate: RateChart | None = None

    @property
    def ranges(self) -> list[tuple[str, str]]:
        return list(_LABELS.items())

    @property
    def earlier(self) -> int:
        """How many crashes lie before the range."""
        return max(self.total - self.chart.trend.total, 0)

    @property
    def params(self) -> str:
        """The query string that shows the same panel again."""
        return f"days={self.range}&by={self.by}{'&view=table' if self.as_table else ''}"


def range_covering(day: date) -> str:
    """Return a month, three months or all time: the shortest that does not hide that day."""
    age = (trends.today() - day).days
    return "30" if age < 30 else "90" if age < 90 else "all"


def for_project(
    params: Mapping[str, str], project: Project, palette: Palette, *, default_days: str, total: int
) -> TrendPanel:
    """Read `days`, `by` and `view`. A value that is not offered gives the default."""
    days = _days(params, default_days)
    by, chart = _chart_by_os(params, trends.for_project(project, RANGES[days]), palette)
    return TrendPanel(chart, days, by, _as_table(params), total)


def for_issue(
    params: Mapping[str, str], issue: Issue, palette: Palette, releases: list[Release]
) -> TrendPanel:
    """Like `for_project`, with the releases marked. It also takes `by=app` and `measure=rate`."""
    first_day = issue.first_seen.date() if issue.first_seen else trends.today()
    days = _days(params, range_covering(first_day))
    by_os = trends.for_issue(issue, RANGES[days])
    if params.get("by") == "app" and releases:
        trend = trends.by_release(issue, by_os, releases)
        colours = release_colours([series.version for series in trend.series])
        by, chart = "app", Chart(trend, colours, releases)
    else:
        by, chart = _chart_by_os(params, by_os, palette, releases)
    offers_rate = issue_rates.has_sessions(issue.project)
    rate = None
    if offers_rate and params.get("measure") == "rate":
        rate = rate_chart.build(issue, chart, by, palette, releases)
    return TrendPanel(
        chart,
        days,
        by,
        _as_table(params),
        issue.count,
        offers_app_versions=bool(releases),
        offers_rate=offers_rate,
        rate=rate,
    )


def _days(params: Mapping[str, str], default: str) -> str:
    return params["days"] if params.get("days") in RANGES else default


def _as_table(params: Mapping[str, str]) -> bool:
    return params.get("view") == "table"


def _chart_by_os(
    params: Mapping[str, str],
    trend: Trend[OsVersion],
    palette: Palette,
    releases: Sequence[Release] = (),
) -> tuple[str, Chart]:
    """Return whether it shows `exact` or `major` versions, and the chart."""
    by = params.get("by", "")
    if by not in {"exact", "major"}:
        by = "exact" if len(trend.series) <= MAX_EXACT else "major"
    if by == "major":
        trend = trends.by_major(trend)
    return by, Chart(trend, [palette.css(series.version) for series in trend.series], releases)
