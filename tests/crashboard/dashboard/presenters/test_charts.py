import csv
from datetime import date, timedelta

import pytest

from crashboard.dashboard.presenters.charts import Chart
from crashboard.dashboard.presenters.trend_csv import csv_response
from crashboard.dashboard.templatetags import ui
from crashboard.stats.os_versions import OsVersion
from crashboard.stats.trends import Series, Trend

ANDROID = OsVersion("Android", "15")


def trend(counts, system=ANDROID):
    return Trend(
        [date(2026, 1, 1) + timedelta(n) for n in range(len(counts))], [Series(system, counts)]
    )


@pytest.mark.parametrize(
    ("days", "period"),
    [(1, "day"), (120, "day"), (121, "week"), (900, "four weeks"), (7000, "13 weeks")],
)
def test_wider_bars_lose_no_crash(days, period):
    chart = Chart(trend([1] * days), ["colour-0"])
    assert (chart.period, sum(column.total for column in chart.columns)) == (period, days)
    assert chart.columns[-1].last == chart.trend.days[-1]


@pytest.mark.parametrize(
    ("peak", "ticks"),
    [
        (0, [0, 1, 2, 3, 4]),
        (5, [0, 2, 4, 6]),
        (21, [0, 10, 20, 30]),
        (4000, [0, 1000, 2000, 3000, 4000]),
    ],
)
def test_the_axis_has_round_whole_numbers(peak, ticks):
    assert [value for value, _ in Chart(trend([peak]), ["colour-0"]).grid()] == ticks


def test_one_crash_shows_beside_a_million():
    small, _ = Chart(trend([1, 0, 10**6]), ["colour-0"]).bars()
    assert 'height="2.00"' in small.segments


@pytest.mark.parametrize(
    ("system", "cell"),
    [
        (ANDROID, "Android 15"),
        (OsVersion("=SUM(A1)", "1"), "'=SUM(A1) 1"),
        (OsVersion("@x", "1"), "'@x 1"),
        (OsVersion("", "26.10"), "'26.10"),
        (OsVersion("a", "1;=2\t=3"), "a 1 =2 =3"),
    ],
)
def test_labels_stay_text_in_a_spreadsheet(system, cell):
    lines = csv_response(trend([2, 0], system), "name").text.splitlines()
    assert list(csv.reader(lines)) == [
        ["Day", cell, "Total"],
        ["2026-01-01", "2", "2"],
        ["2026-01-02", "0", "0"],
    ]


def test_numbers_are_rounded_without_misleading():
    assert [ui.compact(n) for n in (9999, 12_345, 999_499, 999_500, 4_560_000)] == [
        "9,999",
        "12.3k",
        "999k",
        "1M",
        "4.56M",
    ]
    assert [ui.percent(share) for share in (0, 0.001, 0.5, 0.999, 1)] == [
        "0%",
        "<1%",
        "50%",
        ">99%",
        "100%",
    ]
