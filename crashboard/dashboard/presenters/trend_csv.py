"""A trend as a CSV file."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from crashboard.exports.spreadsheets import Cell, csv_lines
from crashboard.stats.trends import AnyTrend


def csv_response(trend: AnyTrend, name: str) -> HttpResponse:
    """Write a row for each day and a column for each version."""
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, f"{name}.csv") or ""
    # Some spreadsheets split on semicolons.
    labels = [series.version.label.replace(";", " ") for series in trend.series]
    rows: list[list[Cell]] = [["Day", *labels, "Total"]]
    for index, day in enumerate(trend.days):
        counts = [series.counts[index] for series in trend.series]
        rows.append([day, *counts, sum(counts)])
    response.write(csv_lines(rows))
    return response
