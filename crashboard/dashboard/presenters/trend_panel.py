"""The trend panel that the issue and OS pages share: its controls, its chart and its CSV."""

import csv
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from crashboard.dashboard.presenters.charts import Chart
from crashboard.dashboard.presenters.palette import COLOURS, Palette
from crashboard.stats.trends import Trend, today
from symbols.base.text import printable

#: The values of `?days=`.
RANGES: dict[str, int | None] = {"7": 7, "30": 30, "90": 90, "365": 365, "all": None}
_LABELS = {"7": "7d", "30": "30d", "90": "90d", "365": "1y", "all": "All"}
#: With more series than this, a chart starts with major versions.
MAX_EXACT = COLOURS + 3


@dataclass(frozen=True)
class TrendPanel:
    chart: Chart
    days: str
    by: str
    as_table: bool
    #: How many crashes lie before the range.
    earlier: int

    @property
    def ranges(self) -> list[tuple[str, str]]:
        return list(_LABELS.items())

    @property
    def params(self) -> str:
        """The query string that shows the same panel again."""
        return f"days={self.days}&by={self.by}{'&view=table' if self.as_table else ''}"


def range_covering(day: date) -> str:
    """Return a month, three months or all time: the shortest that does not hide that day."""
    age = (today() - day).days
    return "30" if age < 30 else "90" if age < 90 else "all"


def build_panel(
    params: Mapping[str, str],
    load: Callable[[int | None], Trend],
    palette: Palette,
    *,
    default_days: str,
    total: int,
) -> TrendPanel:
    """Read `days`, `by` and `view`. A value that is not offered gives the default."""
    days = params["days"] if params.get("days") in RANGES else default_days
    trend = load(RANGES[days])
    by = params.get("by", "")
    if by not in {"exact", "major"}:
        by = "exact" if len(trend.series) <= MAX_EXACT else "major"
    chart = Chart(trend.by_major() if by == "major" else trend, palette)
    return TrendPanel(chart, days, by, params.get("view") == "table", max(total - trend.total, 0))


def csv_response(trend: Trend, name: str) -> HttpResponse:
    """Write a row for each day and a column for each version."""
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, f"{name}.csv") or ""
    writer = csv.writer(response)
    writer.writerow(["Day", *(_as_text(series.os.label) for series in trend.series), "Total"])
    for index, day in enumerate(trend.days):
        counts = [series.counts[index] for series in trend.series]
        writer.writerow([day, *counts, sum(counts)])
    return response


def _as_text(label: str) -> str:
    """Keep a spreadsheet from taking a label for a formula or a number, whatever it splits on."""
    label = printable(label, " ").replace(";", " ")
    return label if label[:1].isalpha() else f"'{label}"
