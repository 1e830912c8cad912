"""The statistics of spikes, on seeded traffic. `make bench ARGS=spikes` simulates more."""

from random import Random

import pytest

from crashboard.alerts.triggers.rises import DAY, HOUR, MINUTE, Rise
from tests.support import traffic
from tests.support.traffic import START, Report, burst, spikes, steady

NOW = START + 8 * DAY


def history(per_day, end=NOW):
    return steady(Random(1), per_day, START, end)


def test_steady_issues_do_not_spike():
    rates = traffic.rates(100, busiest=300)

    assert traffic.false_spikes(Random(1), rates, days=4, late=0.3, loops=0.01) == 0


def test_a_tenfold_rise_is_caught_within_15_minutes():
    chance = Random(1)
    waits = [traffic.time_to_catch(chance, per_quarter_hour=5) for _ in range(10)]

    assert max(waits) <= 15 * MINUTE


def test_a_rare_crash_that_becomes_common_is_caught_in_a_long_window():
    reports = history(2) + burst(30, NOW, 6 * HOUR)

    assert len(spikes(reports, since=NOW)) == 1


def test_a_rush_at_the_same_time_each_day_stops_alerting_on_the_third():
    rushes = [report for day in range(5) for report in burst(200, NOW + day * DAY, 10 * MINUTE)]

    assert len(spikes(history(100, NOW + 5 * DAY) + rushes, since=NOW)) == 2


@pytest.mark.parametrize("hour", [6, 18])
def test_a_rise_that_lasts_for_days_alerts_once(hour):
    end = NOW + 2 * DAY
    reports = history(200, end) + steady(Random(2), 1_800, NOW + hour * HOUR, end)

    assert len(spikes(reports, since=NOW)) == 1


@pytest.mark.parametrize("per_day", [20, 100])
def test_a_slow_rise_does_not_alert_again_after_a_quiet_night(per_day):
    counts, end = [], NOW + 3 * DAY
    for chance in map(Random, range(10)):
        rise = steady(chance, 9 * per_day, NOW + chance.random() * DAY, end)
        counts.append(len(spikes(steady(chance, per_day, START, end) + rise, since=NOW)))

    assert set(counts) == {1}


@pytest.mark.parametrize(("installs", "count"), [(1, 0), (9, 0), (60, 1)])
def test_it_takes_many_installations(installs, count):
    reports = history(2, NOW - DAY) + burst(400, NOW, installs=installs)

    assert len(spikes(reports, since=NOW)) == count


def test_a_loop_among_many_ordinary_crashes_is_no_spike():
    reports = history(2_000, NOW + HOUR) + burst(3_000, NOW, HOUR, installs=1)

    assert spikes(reports, since=NOW + 58 * MINUTE) == []


def test_reports_held_up_by_an_outage_are_no_spike():
    end = NOW + 8 * HOUR
    reports = []
    for report in history(1_000, end + HOUR):
        is_held = NOW < report.received_at < end
        reports.append(Report(end, *report[1:]) if is_held else report)

    assert spikes(reports, since=NOW) == []


def test_crashes_that_grow_with_the_traffic_are_no_spike():
    reports = history(500) + steady(Random(2), 5_000, NOW, NOW + HOUR)

    assert spikes(reports, since=NOW, growth=10) == []
    assert len(spikes(reports, since=NOW)) == 1


def test_a_rise_reads_as_a_phrase():
    assert str(Rise(6 * HOUR, 1_200, 31.4)) == "1,200 crashes in 6 hours, against about 31 expected"
