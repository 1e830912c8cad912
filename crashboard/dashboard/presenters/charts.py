"""The geometry of bar charts and sparklines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import count
from math import inf

from django.utils.safestring import SafeString, mark_safe

from crashboard.dashboard.presenters.axes import (
    HEIGHT,
    MAX_GRID_LINES,
    date_labels,
    day_and_month,
    x_percent,
)
from crashboard.stats.trends import AnyTrend
from ingest.releases.order import Release

MAX_COLUMNS = 120
#: Marks get a label only so far apart, as a share of the width, on wide and on narrow screens.
LABEL_GAP = 0.09
NARROW_LABEL_GAP = 0.24
PERIODS = {1: "day", 7: "week", 28: "four weeks", 91: "13 weeks"}
SPARK_HEIGHT = 24
SPARK_WIDTH = 120
#: No scale ends below this, so that one stray crash does not look like a spike.
MIN_PEAK = 4


@dataclass(frozen=True)
class Column:
    first: date
    last: date
    #: One for each series.
    counts: list[int]

    @property
    def total(self) -> int:
        return sum(self.counts)

    def holds(self, day: date) -> bool:
        return self.first <= day <= self.last

    @property
    def params(self) -> str:
        """The query string of its crashes."""
        return f"since={self.first}&until={self.last}"

    @property
    def label(self) -> str:
        last = f"{day_and_month(self.last)} {self.last.year}"
        return last if self.first == self.last else f"{day_and_month(self.first)} to {last}"


@dataclass(frozen=True)
class Bar:
    column: Column
    x: str
    width: str
    segments: SafeString


@dataclass(frozen=True)
class Mark:
    """Where releases were first seen. `label` is "" if there is no room for one."""

    releases: list[Release]
    x: str
    label: str
    is_wide_only: bool


class Chart:
    """A trend as stacked bars. Over a long range, a bar adds up several days."""

    height = HEIGHT

    def __init__(
        self, trend: AnyTrend, colours: list[str], releases: Sequence[Release] = ()
    ) -> None:
        """`colours` has the CSS classes of each series."""
        self.trend = trend
        self.legend = list(zip(trend.series, colours, strict=True))
        self._releases = releases
        fitting = (days for days in PERIODS if len(trend.days) <= days * MAX_COLUMNS)
        self._days_per_bar = next(fitting, max(PERIODS))
        self.period = PERIODS[self._days_per_bar]

    @cached_property
    def columns(self) -> list[Column]:
        """Count back from today, so that only the oldest column can be a short one."""
        days, columns = self.trend.days, []
        for end in reversed(range(len(days), 0, -self._days_per_bar)):
            start = max(end - self._days_per_bar, 0)
            counts = [sum(series.counts[start:end]) for series in self.trend.series]
            columns.append(Column(days[start], days[end - 1], counts))
        return columns

    @cached_property
    def _ticks(self) -> range:
        peak = max(MIN_PEAK, *(column.total for column in self.columns))
        step = next(step for step in _round_numbers() if step * MAX_GRID_LINES >= peak)
        return range(0, peak + step, step)

    def grid(self) -> list[tuple[int, int]]:
        """Return each line's value and y."""
        return [(tick, round(HEIGHT - HEIGHT * tick / self._ticks[-1])) for tick in self._ticks]

    def dates(self) -> Iterator[tuple[str, str]]:
        return date_labels([column.last for column in self.columns], self.trend.days[0])

    def marks(self) -> Iterator[Mark]:
        """Yield the columns in which a release was first seen. The newer get their labels first."""
        last_label = last_narrow_label = inf
        for index, column in reversed(list(enumerate(self.columns))):
            releases = [each for each in self._releases if column.holds(each.first_day)]
            if not releases:
                continue
            place = index / len(self.columns)
            label, is_wide_only = "", True
            if last_label - place >= LABEL_GAP:
                label, last_label = releases[-1].version, place
                if last_narrow_label - place >= NARROW_LABEL_GAP:
                    is_wide_only, last_narrow_label = False, place
            yield Mark(releases, self._percent(index), label, is_wide_only)

    def bars(self) -> Iterator[Bar]:
        for index, column in enumerate(self.columns):
            if column.total:
                # Only numbers and the palette's class names go in, and a template is too slow.
                segments = mark_safe("".join(self._segments(index, column)))
                yield Bar(column, self._percent(index), self._percent(1), segments)

    def _segments(self, index: int, column: Column) -> Iterator[str]:
        across = f'x="{self._percent(index + 0.12)}" width="{self._percent(0.76)}"'
        # However tall its neighbours, a day with a crash never looks like one without.
        scale = max(HEIGHT / self._ticks[-1], 2 / column.total)
        y = float(HEIGHT)
        for number, crashes in enumerate(column.counts):
            if not crashes:
                continue
            series, css = self.legend[number]
            y -= crashes * scale
            box = f'{across} y="{y:.2f}" height="{crashes * scale:.2f}"'
            yield f'<rect {box} class="{css}" data-series="{number}" data-count="{crashes}"/>'
            if series.version.beta:
                yield f'<rect {box} class="hatch"/>'

    def _percent(self, columns: float) -> str:
        return x_percent(columns, len(self.columns))


def sparkline(counts: Sequence[int]) -> str:
    """Return the path of one upright stroke for each day, or period, that has crashes."""
    peak = max(*counts, MIN_PEAK)
    strokes = []
    for index, crashes in enumerate(counts):
        if crashes:
            middle = round(SPARK_WIDTH * (index + 0.5) / len(counts))
            height = max(2, round(SPARK_HEIGHT * crashes / peak))
            strokes.append(f"M{middle} {SPARK_HEIGHT}v-{height}")
    return "".join(strokes)


def _round_numbers() -> Iterator[int]:
    """Yield 1, 2, 5, 10, 20, 50 and so on."""
    for power in count():
        for digit in (1, 2, 5):
            yield digit * 10**power
