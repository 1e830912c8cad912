"""Simulated issues, drawn from a known population with or without a planted skew."""

import random
from collections import Counter
from dataclasses import replace
from math import comb

import pytest

from crashboard.stats.standout import Excess, Sample, find
from ingest.facts import Facts

VERSIONS = {"Android": ["13", "14", "15", "16"], "iOS": ["18.6", "26.1", "26.3", "26.4"]}


def draw(rng, os_name=None):
    os_name = os_name or rng.choices(["Android", "iOS"], [2, 3])[0]
    return Facts(
        os_name=os_name,
        os_version=rng.choices(VERSIONS[os_name], [1, 3, 4, 2])[0],
        app_version=rng.choices(["1.0", "1.1", "2.0"], [1, 2, 5])[0],
        device=f"{os_name} phone {min(int(rng.expovariate(0.3)), 30)}",
        arch=rng.choices(["arm64", "x86_64"], [30, 1])[0],
        emulator=rng.random() < 0.04,
        tags=tuple(tag for tag in ("model:tiny", "unit:gpu") if rng.random() < 0.3),
    )


def counted(crashes):
    return Counter(facet for facts in crashes for facet in facts.facets())


@pytest.fixture(scope="module")
def claims_about():
    rng = random.Random(1)
    others = counted(draw(rng) for _ in range(5000))

    def excesses(crashes):
        own = counted(crashes)
        return find(Sample(len(crashes), own), Sample(5000 + len(crashes), own + others))

    return excesses


@pytest.mark.parametrize("size", [5, 20, 100])
def test_it_is_silent_about_issues_like_the_rest(claims_about, size):
    rng = random.Random(size)
    alarms = sum(bool(claims_about([draw(rng) for _ in range(size)])) for _ in range(300))
    assert alarms <= 300 * 0.05


@pytest.mark.parametrize(
    ("skew", "facet"),
    [
        ({"os_name": "iOS", "os_version": "26.4", "device": ""}, ("os_version", "iOS 26.4")),
        ({"app_version": "1.0"}, ("app_version", "1.0")),
        ({"device": "iOS phone 5"}, ("device", "iOS phone 5")),
        ({"arch": "x86_64"}, ("arch", "x86_64")),
        ({"emulator": True}, ("emulator", "yes")),
        ({"tags": ("unit:gpu",)}, ("tag", "unit:gpu")),
    ],
)
def test_it_finds_a_skew_in_half_of_sixty_crashes(claims_about, skew, facet):
    rng, found = random.Random(2), 0
    for _ in range(50):
        crashes = [replace(draw(rng), **skew) for _ in range(30)] + [draw(rng) for _ in range(30)]
        found += facet in {(excess.key, excess.value) for excess in claims_about(crashes)}
    assert found >= 50 * 0.9


def test_an_issue_of_one_os_does_not_blame_that_systems_phones_or_versions(claims_about):
    rng = random.Random(3)
    keys = [
        [excess.key for excess in claims_about([draw(rng, "Android") for _ in range(200)])]
        for _ in range(60)
    ]
    assert keys.count(["os"]) >= 60 * 0.95


def test_it_says_nothing_of_small_numbers():
    odd, usual = ("device", "odd"), ("device", "usual")

    def excesses(own, others):
        return find(Sample(own, {odd: own}), Sample(own + others, {odd: own, usual: others}))

    assert excesses(4, 10_000) == excesses(1000, 19) == []
    assert excesses(5, 20) == [Excess("device", "odd", 5, 5, 0, 20)]


def test_chance_is_the_hypergeometric_tail():
    exact = sum(comb(40, hits) * comb(190, 30 - hits) for hits in range(12, 31)) / comb(230, 30)
    assert Excess("device", "a", 12, 30, 28, 200).p_value == pytest.approx(exact)
