from datetime import date, timedelta

import pytest
from django.template.loader import render_to_string

from crashboard.dashboard.presenters import line_charts
from crashboard.dashboard.presenters.line_charts import Axis, Line, LineChart
from crashboard.display.numbers import crash_free


def chart_of(*values, label="2.0"):
    days = [date(2026, 6, 1) + timedelta(number) for number in range(len(values))]
    return LineChart("Rate", days, [Line(label, "colour-0", values)], Axis("{:.1f}".format))


@pytest.mark.parametrize(
    ("axis", "values", "ticks"),
    [
        (Axis(str), [], [0, 0.25, 0.5, 0.75, 1]),
        (Axis(str), [1.0], [0, 0.25, 0.5, 0.75, 1]),
        (Axis(str), [3, 17], [0, 5, 10, 15, 20]),
        (Axis(str, min_span=0.001, top=1), [0.9971, 1], [0.997, 0.998, 0.999, 1]),
        (Axis(str, min_span=0.001, top=1), [0.997], [0.997, 0.998, 0.999, 1]),
        (Axis(str, min_span=0.001, top=1), [0], [0, 0.25, 0.5, 0.75, 1]),
    ],
)
def test_the_scale_is_round_and_covers_the_values(axis, values, ticks):
    assert axis.ticks(values) == ticks


def test_a_gap_breaks_the_line_and_a_lone_point_is_a_dot():
    chart = chart_of(0, 1, None, 0.5)
    [stroke] = chart.strokes()
    assert (stroke.path, stroke.dots) == ("M0.5,150.0 1.5,0.0", "M3.5,75.0h0")
    assert [column.texts for column in chart.columns()] == [["0.0"], ["1.0"], ["0.5"]]


def test_the_step_to_today_is_drawn_apart(monkeypatch):
    monkeypatch.setattr(line_charts, "today", lambda: date(2026, 6, 3))
    [stroke] = chart_of(0, 1, 0).strokes()
    assert (stroke.path, stroke.unfinished) == ("M0.5,150.0 1.5,0.0", "M1.5,0.0 2.5,150.0")


@pytest.mark.parametrize("as_table", [False, True])
def test_a_label_stays_text(as_table):
    context = {"chart": chart_of(1, label='"><b>2'), "as_table": as_table}
    assert "<b>" not in render_to_string("dashboard/line_chart.html", context)


@pytest.mark.parametrize(
    ("rate", "text"),
    [
        (None, ""),
        (0, "0%"),
        (0.9973, "99.73%"),
        (0.99994, "99.99%"),
        (0.99996, "99.996%"),
        (0.999999, "99.9999%"),
        (0.99999999, ">99.9999%"),
        (1, "100%"),
    ],
)
def test_only_a_rate_with_no_crash_reads_as_100_percent(rate, text):
    assert crash_free(rate) == text
