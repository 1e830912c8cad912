"""A trend as a CSV file."""

import csv

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from crashboard.stats.trends import AnyTrend
from symbols.base.text import printable


def csv_response(trend: AnyTrend, name: str) -> HttpResponse:
    """Write a row for each day and a column for each version."""
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, f"{name}.csv") or ""
    writer = csv.writer(response)
    writer.writerow(["Day", *(_as_text(series.version.label) for series in trend.series), "Total"])
    for index, day in enumerate(trend.days):
        counts = [series.counts[index] for series in trend.series]
        writer.writerow([day, *counts, sum(counts)])
    return response


def _as_text(label: str) -> str:
    """Keep a spreadsheet from taking a label for a formula or a number, whatever it splits on."""
    label = printable(label, " ").replace(";", " ")
    return label if label[:1].isalpha() else f"'{label}"
