"""Simulated crashes with a daily rhythm, checked for spikes as the worker checks them."""

import math
from bisect import bisect_right
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from crashboard.alerts.triggers import rises
from crashboard.alerts.triggers.rises import DAY, HOUR, MINUTE

START = datetime(2026, 6, 1, tzinfo=UTC)
#: The evening has nine times the crashes of the night.
RHYTHM = 0.8


class Report(NamedTuple):
    received_at: datetime
    occurred_at: datetime
    install: int | None = None


class Timeline:
    """One issue's crashes, as far as they have been received."""

    def __init__(self, growth=1):
        self.times, self._crashes, self.growth = [], [], growth

    def add(self, report):
        place = bisect_right(self.times, report.occurred_at)
        self.times.insert(place, report.occurred_at)
        self._crashes.insert(place, rises.SampledCrash(report.install, is_live=True))

    @property
    def first_seen(self):
        return self.times[0]

    def project_first_seen(self):
        return START

    def count(self, period):
        return bisect_right(self.times, period.end) - bisect_right(self.times, period.start)

    def sample(self, period):
        first, last = (bisect_right(self.times, moment) for moment in period)
        return self._crashes[first:last]

    def traffic_growth(self, period):
        return self.growth


def rhythm(moment):
    return 1 + RHYTHM * math.sin(2 * math.pi * ((moment - START) / DAY))


def steady(chance, per_day, start, end, *, late=0.0, loops=0.0):
    """Draw crashes at random times.

    A share is reported `late`, after two hours on average. After a share, the phone `loops`: it
    crashes up to 50 more times, 20 seconds apart.
    """
    reports, moment = [], start
    while (moment := moment + DAY * chance.expovariate(per_day * (1 + RHYTHM))) < end:
        if chance.random() * (1 + RHYTHM) > rhythm(moment):
            continue
        install = chance.getrandbits(63)
        delay = 2 * HOUR * chance.expovariate(1) if chance.random() < late else timedelta()
        repeats = chance.randint(1, 50) if chance.random() < loops else 0
        for number in range(1 + repeats):
            occurred_at = moment + number * MINUTE / 3
            reports.append(Report(occurred_at + delay, occurred_at, install))
    return reports


def burst(count, start, length=MINUTE, installs=None):
    times = [start + length * (number / count) for number in range(count)]
    return [Report(at, at, n % installs if installs else None) for n, at in enumerate(times)]


def spikes(reports, *, since=START, growth=1):
    """Check after each report that arrives from `since` on, and return when each spike alerted."""
    timeline, alerted, rise, calm_since = Timeline(growth), [], None, None
    looked_at = since
    for report in sorted(reports, key=lambda report: report.received_at):
        now = report.received_at
        while rise and looked_at + MINUTE < now:
            looked_at += MINUTE
            if rises.has_calmed(timeline, rise, alerted[-1], looked_at):
                rise, calm_since = None, looked_at - rises.CALM_PERIOD
        timeline.add(report)
        if now >= since and not rise and (rise := rises.find_rise(timeline, now, calm_since)):
            alerted.append(now)
            looked_at = now
    return alerted


def rates(issues, busiest):
    """Crashes a day by Zipf's law: the thousandth issue has a thousandth of the first's."""
    return [busiest / rank for rank in range(1, issues + 1)]


def false_spikes(chance, per_day_rates, days, **habits):
    """Count the alerts of steady issues, from a project's very first crash on."""
    end = START + days * DAY
    return sum(len(spikes(steady(chance, rate, START, end, **habits))) for rate in per_day_rates)


def time_to_catch(chance, per_quarter_hour, **habits):
    """Multiply an issue's rate by ten at a random time of day. Return the wait, if under an hour.

    `per_quarter_hour` is its rate at that time of day.
    """
    rise_at = START + (8 + chance.random()) * DAY
    per_day = per_quarter_hour * 96 / rhythm(rise_at)
    end = rise_at + HOUR
    reports = steady(chance, per_day, START, end, **habits)
    reports += steady(chance, 9 * per_day, rise_at, end, **habits)
    alerted = spikes([report for report in reports if report.received_at < end], since=rise_at)
    return alerted[0] - rise_at if alerted else None
