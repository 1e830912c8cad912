"""The verdict's error rates on simulated rollouts. `make bench ARGS=verdicts` runs many more."""

import uuid
from dataclasses import replace
from datetime import timedelta
from math import exp, lgamma, log
from random import Random

import pytest

from crashboard.releases.rates import Cell, Outcome, Rates
from crashboard.releases.ratios import Likelihood, Stratum
from crashboard.releases.verdict import judge
from ingest.releases import sessions
from ingest.releases.sessions import Group, Update
from tests.support.rollouts import (
    BASELINE,
    FIRST_DAY,
    RELEASE,
    Counters,
    Rollout,
    hours_of,
    is_worse,
    share_ever,
)

#: Three days with every trap at once.
HARD = Rollout(
    shares=(0.1, 0.25, 0.6),
    history=2,
    early_adopters=5,
    outages=((1, 3),),
    delay_hours=3,
    has_loops=True,
)


def test_an_equal_release_is_rarely_worse_though_asked_every_hour():
    assert share_ever(is_worse, HARD, runs=150) <= 0.035


def test_the_loops_would_fool_a_test_that_counted_every_crash():
    def seems_worse(rates):
        return Likelihood(rates.strata).is_above(1)

    assert share_ever(seems_worse, replace(HARD, has_ids=False), runs=30, every=6) > 0.3


@pytest.mark.parametrize("rollout", [Rollout(), HARD], ids=["staged", "hard"])
def test_a_doubled_rate_is_found_once_50_crashes_are_expected(rollout):
    doubled = replace(rollout, ratio=2)
    assert share_ever(is_worse, doubled, runs=150, until_expected=50) >= 0.93


def test_a_doubled_rate_is_found_beside_a_baseline_of_the_same_size():
    """Exactly: sum the chances of all counts, of means 100 and 50, that are found."""

    def chance(count, mean):
        return exp(count * log(mean) - mean - lgamma(count + 1))

    found = 0
    for theirs in range(20, 90):
        for ours in range(60, 150):
            if Likelihood([Stratum(1, ours, 1, theirs)]).is_above(1):
                found += chance(ours, 100) * chance(theirs, 50)
    assert found > 0.92


@pytest.mark.parametrize("ratio", [0.5, 1, 3])
def test_the_interval_holds_the_truth_at_every_crash(ratio):
    def is_ever_missed(random):
        ours = 0
        for crashes in range(1, 200):
            ours += random.random() < ratio / (ratio + 4)
            likelihood = Likelihood([Stratum(1, ours, 4, crashes - ours)])
            if likelihood.is_above(ratio) or likelihood.is_below(ratio):
                return True
        return False

    assert sum(is_ever_missed(Random(seed)) for seed in range(200)) / 200 <= 0.1


def any_cells(random):
    cells = []
    for _ in range(random.randint(1, 6)):
        count = random.choice([1, 3, 200, 10**4, 10**9])
        crashes = round(count * random.choice([0, 0, 0.005, 0.02, 1]))
        identified = random.choice([0, crashes])
        repeated, uncertain = random.choice([0, identified]), random.choice([0, 0, 0, 30])
        cell = Cell(
            FIRST_DAY + timedelta(random.randrange(3)), count, crashes, identified, repeated
        )
        cells.append(replace(cell, uncertain=uncertain, os_version=random.choice(["", "1", "1"])))
    return cells


def test_on_any_counts_the_outcome_agrees_with_the_interval():
    random, seen = Random(1), set()
    for _ in range(1_000):
        rates = Rates(any_cells(random), any_cells(random))
        seen.add(rates.outcome)
        if rates.ratio is None:
            assert rates.outcome is Outcome.UNKNOWN or rates.is_spotless
        elif rates.outcome is Outcome.WORSE:
            assert rates.ratio.low >= 1
        elif rates.outcome is not Outcome.UNKNOWN and not rates.is_spotless:
            assert rates.ratio.high <= (1 if rates.outcome is Outcome.BETTER else 2)
    assert seen == set(Outcome)


def updates_for(project, reports):
    for version, day, os_version, count, install in reports:
        group = Group(project.pk, day, version, "", "Android", os_version)
        if install is None:
            yield Update(uuid.uuid4().hex, group, {sessions.Outcome.HEALTHY: count})
        else:
            for _ in range(count):
                yield Update(uuid.uuid4().hex, group, {sessions.Outcome.CRASHED: 1}, str(install))


@pytest.mark.parametrize(("ratio", "last"), [(1, Outcome.SAME), (2, Outcome.WORSE)])
def test_the_server_judges_a_rollout_as_the_simulation_does(project, ratio, last):
    counters, outcomes = Counters(has_ids=True), []
    for hour in hours_of(replace(HARD, ratio=ratio), Random(1)):
        counters.add(hour.reports)
        sessions.count(list(updates_for(project, hour.reports)))
        verdict, rates = judge(project, RELEASE, BASELINE), counters.rates()
        assert (verdict.outcome, verdict.ratio) == (rates.outcome, rates.ratio)
        outcomes.append(verdict.outcome)
    assert verdict.evidence.release.crashes > verdict.evidence.release.counted + 50
    assert (outcomes[0], outcomes[-1]) == (Outcome.UNKNOWN, last)
    assert set(outcomes) == {Outcome.UNKNOWN, last}
