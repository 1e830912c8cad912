"""The geometry of line charts, for rates and shares. dashboard/line_chart.html draws one."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from html import escape
from itertools import groupby
from math import ceil, floor, log10

from django.utils.safestring import SafeString, mark_safe

from crashboard.dashboard.presenters.axes import (
    HEIGHT,
    MAX_GRID_LINES,
    date_labels,
    day_and_month,
    x_percent,
)
from crashboard.stats.trends import today

#: Keeps a value that lies on a grid line from getting one more line, by a rounding error.
_SLACK = 1e-9


@dataclass(frozen=True)
class Line:
    label: str
    css: str
    #: One for each day. None leaves a gap.
    values: Sequence[float | None]
    url: str = ""
    #: What the legend gives for the whole range.
    figure: str = ""


@dataclass(frozen=True)
class Axis:
    write_value: Callable[[float], str]
    write_tick: Callable[[float], str] = "{:,g}".format
    #: The scale covers at least this much, so that noise does not look like a trend.
    min_span: float = 1
    #: The scale hangs down from this value. Without one, it rises from zero.
    top: float | None = None
    #: The values are counts, so no grid line falls between two.
    is_whole: bool = False

    def ticks(self, values: Sequence[float]) -> list[float]:
        """Return round values that cover these, lowest first."""
        origin, direction = (0, 1) if self.top is None else (self.top, -1)
        span = max([self.min_span, *(abs(value - origin) for value in values)]) * (1 - _SLACK)
        step = _round_step(span / MAX_GRID_LINES)
        if self.is_whole:
            step = ceil(step)
        steps = range(ceil(span / step) + 1)
        return sorted(round(origin + direction * step * number, 9) for number in steps)


@dataclass(frozen=True)
class DayColumn:
    """The values of one day, as the table and the tooltip give them."""

    label: str
    x: str
    width: str
    #: One for each line, and "" in a gap.
    texts: list[str]

    @property
    def json(self) -> str:
        return json.dumps(self.texts)


@dataclass(frozen=True)
class Stroke:
    line: Line
    path: str
    #: The points that have no neighbour, which a line would not show.
    dots: str
    #: The step to today, which is not over.
    unfinished: str = ""


@dataclass(frozen=True)
class LineChart:
    title: str
    days: Sequence[date]
    lines: Sequence[Line]
    axis: Axis
    #: What to call each day, where it stands for a longer period.
    labels: Sequence[str] = ()

    height = HEIGHT

    @cached_property
    def _values(self) -> list[float]:
        return [value for line in self.lines for value in line.values if value is not None]

    @cached_property
    def _ticks(self) -> list[float]:
        return self.axis.ticks(self._values)

    @property
    def is_empty(self) -> bool:
        return not self._values

    def grid(self) -> list[tuple[str, int]]:
        """Return each grid line's label and y."""
        return [(self.axis.write_tick(tick), round(self._y(tick))) for tick in self._ticks]

    def dates(self) -> Iterator[tuple[str, str]]:
        return date_labels(self.days, self.days[0])

    def strokes(self) -> Iterator[Stroke]:
        """Yield paths in which x counts days, and y pixels."""
        for line in self.lines:
            runs = list(self._runs(line))
            unfinished = ""
            if self.days[-1] == today() and line.values[-1] is not None and len(runs[-1]) > 1:
                last_point = runs[-1].pop()
                unfinished = f"M{runs[-1][-1]} {last_point}"
            path = "".join(f"M{' '.join(run)}" for run in runs if len(run) > 1)
            dots = "".join(f"M{run[0]}h0" for run in runs if len(run) == 1)
            yield Stroke(line, path, dots, unfinished)

    def columns(self) -> list[DayColumn]:
        """Return the days that have a value."""
        columns = []
        for index, day in enumerate(self.days):
            values = [line.values[index] for line in self.lines]
            texts = ["" if value is None else self.axis.write_value(value) for value in values]
            if any(texts):
                label = self.labels[index] if self.labels else f"{day_and_month(day)} {day.year}"
                columns.append(DayColumn(label, self._percent(index), self._percent(1), texts))
        return columns

    def lanes(self) -> SafeString:
        """Draw what the pointer finds above each day. A template is too slow for so many."""
        lanes = []
        for column in self.columns():
            box = f'x="{column.x}" width="{column.width}" height="{HEIGHT}"'
            data = f'data-label="{escape(column.label)} (UTC)" data-texts="{escape(column.json)}"'
            lanes.append(f'<rect class="lane" {box} {data}/>')
        return mark_safe("".join(lanes))

    def _runs(self, line: Line) -> Iterator[list[str]]:
        """Yield the points between one gap and the next."""
        points = [
            "" if value is None else f"{index + 0.5},{self._y(value):.1f}"
            for index, value in enumerate(line.values)
        ]
        for is_drawn, run in groupby(points, bool):
            if is_drawn:
                yield list(run)

    def _y(self, value: float) -> float:
        low, high = self._ticks[0], self._ticks[-1]
        return HEIGHT * (high - value) / (high - low)

    def _percent(self, days: float) -> str:
        return x_percent(days, len(self.days))


def _round_step(at_least: float) -> float:
    """Return the next of 1, 2, 2.5 and 5, times a power of ten."""
    power = 10.0 ** floor(log10(at_least))
    for digit in (1, 2, 2.5, 5):
        if digit * power >= at_least:
            return digit * power
    return 10 * power
