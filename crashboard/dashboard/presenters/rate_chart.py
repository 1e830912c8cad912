"""An issue's crashes per 1,000 sessions: a line for all sessions, and one for each version."""

from collections import defaultdict
from dataclasses import dataclass

from crashboard.dashboard.presenters.charts import Chart
from crashboard.dashboard.presenters.line_charts import Axis, Line, LineChart
from crashboard.dashboard.presenters.palette import COLOURS, Palette, ReleasePalette
from crashboard.stats import issue_rates
from crashboard.stats.issue_rates import Rate, SessionGroup
from crashboard.stats.os_versions import OsVersion
from ingest.models import Issue
from ingest.releases.order import Release


@dataclass(frozen=True)
class RateChart:
    chart: LineChart
    #: The crashes of the range that no sessions cover.
    left_out: int
    #: Whether any line is one version's.
    is_split: bool


@dataclass(frozen=True)
class _Part:
    label: str
    css: str
    rate: Rate


def build(
    issue: Issue, bars: Chart, by: str, palette: Palette, releases: list[Release]
) -> RateChart:
    """Draw the same periods as `bars`, by `exact` or `major` OS version or by `app` version."""
    columns = bars.columns
    first, last = columns[0].first, columns[-1].last
    groups = issue_rates.session_groups(issue, first, last)
    whole = Rate()
    for group in groups:
        whole.add(group)
    parts = _by_release(groups, releases) if by == "app" else _by_os(groups, by, palette)
    lines = []
    for part in [_Part("All sessions", "colour-all", whole), *parts]:
        values = [part.rate.per_thousand(column.first, column.last) for column in columns]
        overall = part.rate.per_thousand(first, last)
        if overall is not None:
            lines.append(Line(part.label, part.css, values, figure=_write(overall)))
    days = [column.last for column in columns]
    labels = [column.label for column in columns]
    chart = LineChart("Crashes per 1,000 sessions", days, lines, Axis(_write, min_span=0.1), labels)
    return RateChart(chart, max(bars.trend.total - whole.crashes.total(), 0), len(lines) > 1)


def _write(rate: float) -> str:
    return "<0.01" if 0 < rate < 0.01 else f"{rate:,.2f}"


def _by_release(groups: list[SessionGroup], releases: list[Release]) -> list[_Part]:
    """Take the most used releases. One in which the issue never crashed is worth seeing too."""
    rates: dict[str, Rate] = defaultdict(Rate)
    for group in groups:
        rates[group.release].add(group)
    most_used = sorted(rates, key=lambda name: -rates[name].sessions.total())[:COLOURS]
    names = [release.version for release in releases if release.version in most_used]
    palette = ReleasePalette(names)
    return [_Part(name, palette.css(name), rates[name]) for name in names]


def _by_os(groups: list[SessionGroup], by: str, palette: Palette) -> list[_Part]:
    """Take the versions on which the issue crashed."""
    rates: dict[OsVersion, Rate] = defaultdict(Rate)
    for group in groups:
        version = OsVersion(*group.os)
        if version.version:
            rates[version.major if by == "major" else version].add(group)
    crashing = [version for version, rate in rates.items() if rate.crashes.total()]
    crashing.sort(key=lambda version: version.order)
    return [_Part(version.label, palette.css(version), rates[version]) for version in crashing]
