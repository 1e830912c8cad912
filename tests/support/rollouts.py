"""Simulated rollouts of a release beside its baseline, hour by hour. docs/releases.md has results."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

from crashboard.releases.rates import Cell, Outcome, Rates

RELEASE, BASELINE = "2.1", "2.0"
FIRST_DAY = date(2026, 6, 15)
#: An OS version -> its share of sessions, and its crashes in a session.
SYSTEMS = {"14": (0.5, 0.003), "15": (0.4, 0.004), "16": (0.1, 0.019)}
#: What the baseline has, on average over those.
CRASH_RATE = 0.005
#: Of the crashes that start a loop, if there are loops.
LOOP_SHARE = 0.02


@dataclass(frozen=True)
class Rollout:
    #: The release's true crash rate over the baseline's.
    ratio: float = 1
    #: The release's share of the sessions on each day.
    shares: tuple[float, ...] = (0.01, 0.05, 0.1, 0.2, 0.5, 0.8, 0.95)
    daily_sessions: int = 20_000
    #: The days on which the baseline ran alone.
    history: int = 7
    #: How much likelier users of the crashiest OS are to have updated.
    early_adopters: float = 1
    #: A day -> the factor by which an outage raises the rate of both releases.
    outages: tuple[tuple[int, float], ...] = ()
    #: The mean time until a crash is reported.
    delay_hours: float = 0
    #: A loop is 10 to 200 crashes a day, for one to three days.
    has_loops: bool = False
    has_ids: bool = True


class Report(NamedTuple):
    """Some sessions that reach the server in one hour. If they crashed, it is one installation's."""

    version: str
    day: date
    os_version: str
    sessions: int
    install: int | None = None


class Hour(NamedTuple):
    #: Since the release came out.
    number: int
    reports: list[Report]
    #: The crashes that the release would have reported so far, at the baseline's true rates.
    expected: float


def hours_of(rollout: Rollout, random: Random):
    """Yield each hour of the rollout. The first also brings all of the baseline's history."""
    due = defaultdict(list)
    expected = on_their_way = 0
    still_late = math.exp(-1 / rollout.delay_hours) if rollout.delay_hours else 0
    for start, length in _periods(rollout):
        day = start // 24
        outage = dict(rollout.outages).get(day, 1)
        for version, os_version, sessions in _sessions(rollout, start, length):
            mean = sessions * SYSTEMS[os_version][1] * outage
            if version == RELEASE:
                expected += mean
                on_their_way += mean
                mean *= rollout.ratio
            healthy = Report(version, FIRST_DAY + timedelta(day), os_version, sessions)
            due[max(start, 0)].append(healthy)
            for _ in range(poisson(random, mean)):
                at = start + random.randrange(length)
                for arrival, report in _crashes(rollout, random, at, healthy):
                    due[max(arrival, 0)].append(report)
        on_their_way *= still_late
        if start >= 0:
            yield Hour(start, due.pop(start, []), expected - on_their_way)


def _periods(rollout):
    yield from ((day * 24, 24) for day in range(-rollout.history, 0))
    yield from ((hour, 1) for hour in range(len(rollout.shares) * 24))


def _sessions(rollout, start, length):
    rhythm = 1 + 0.6 * math.sin(start * math.tau / 24)
    share = rollout.shares[start // 24] if start >= 0 else 0
    for os_version, (os_share, _) in SYSTEMS.items():
        sessions = rollout.daily_sessions * length / 24 * rhythm * os_share
        weight = share * (rollout.early_adopters if os_version == "16" else 1)
        updated = weight / (weight + 1 - share)
        for version, part in ((RELEASE, updated), (BASELINE, 1 - updated)):
            if count := round(sessions * part):
                yield version, os_version, count


def _crashes(rollout, random, hour, where):
    """Yield one installation's crashes, with the hours in which they are reported."""
    crash = where._replace(sessions=1, install=random.getrandbits(60))
    yield hour + int(random.expovariate(1) * rollout.delay_hours), crash
    if rollout.has_loops and random.random() < LOOP_SHARE:
        size = round(10 * 20 ** random.random())
        for days in range(random.randint(1, 3)):
            yield hour + 24 * days, crash._replace(day=crash.day + timedelta(days), sessions=size)


def poisson(random, mean):
    if mean > 100:
        return max(round(random.gauss(mean, mean**0.5)), 0)
    count, product, floor = 0, random.random(), math.exp(-mean)
    while product > floor:
        count += 1
        product *= random.random()
    return count


class Counters:
    """Counts reports in memory as the server does. A test holds the two against each other."""

    def __init__(self, has_ids):
        self.has_ids = has_ids
        self.cells = {RELEASE: {}, BASELINE: {}}
        self.install_days = set()

    def add(self, reports):
        for version, day, os_version, sessions, install in reports:
            cells = self.cells[version]
            if (day, os_version) not in cells:
                cells[day, os_version] = Cell(day, 0, 0, os_name="Android", os_version=os_version)
            cell = cells[day, os_version]
            cell.sessions += sessions
            if install is None:
                continue
            cell.crashes += sessions
            if self.has_ids:
                cell.identified += sessions
                cell.repeated += sessions - ((install, day) not in self.install_days)
                self.install_days.add((install, day))

    def rates(self):
        return Rates(list(self.cells[RELEASE].values()), list(self.cells[BASELINE].values()))


def looks(rollout, random, every=1, until_expected=math.inf):
    """Yield the rates every few hours, and last in the hour that brings so many expected crashes."""
    counters = Counters(rollout.has_ids)
    for hour in hours_of(rollout, random):
        counters.add(hour.reports)
        is_last = hour.expected >= until_expected
        if is_last or (hour.number + 1) % every == 0:
            yield counters.rates()
        if is_last:
            return


def is_worse(rates):
    return rates.is_worse


def is_passed(rates):
    return rates.outcome in {Outcome.SAME, Outcome.BETTER}


def share_ever(holds, rollout, runs, **when):
    """Return the share of rollouts in which something holds at one look or more."""
    found = [any(map(holds, looks(rollout, Random(seed), **when))) for seed in range(runs)]
    return sum(found) / runs
