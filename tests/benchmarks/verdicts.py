"""How often the verdict on a simulated rollout is wrong. docs/releases.md has the method."""

from dataclasses import replace
from math import inf

from tests.support.rollouts import Rollout, is_passed, is_worse, share_ever

RUNS = 400
ROLLOUTS = {
    "Staged": Rollout(),
    "Early adopters on a crashier OS": Rollout(early_adopters=10),
    "Crash loops": Rollout(has_loops=True),
    "Both, late crashes and an outage": Rollout(
        early_adopters=10, has_loops=True, delay_hours=12, outages=((3, 3),)
    ),
    "Everyone updates at once": Rollout(shares=(1,) * 7, daily_sessions=5_000),
    "80% update at once, in a mild outage": Rollout(
        shares=(0.8,) * 7, daily_sessions=5_000, outages=((0, 1.5),)
    ),
    "Crash loops, no installation ids": Rollout(has_loops=True, has_ids=False),
}


def measure(_folder, scale):
    runs = max(round(RUNS * scale), 1)
    yield f"Of {runs} rollouts: falsely worse; and of as many with a doubled rate: found by 50"
    yield "expected crashes, found at 50 if asked only then, found by 25, and ever passed."
    for name, rollout in ROLLOUTS.items():
        doubled = replace(rollout, ratio=2)
        shares = (
            share_ever(is_worse, rollout, runs),
            share_ever(is_worse, doubled, runs, until_expected=50),
            share_ever(is_worse, doubled, runs, until_expected=50, every=inf),
            share_ever(is_worse, doubled, runs, until_expected=25),
            share_ever(is_passed, doubled, runs, until_expected=100),
        )
        yield f"{name:40}" + "".join(f"{share:8.1%}" for share in shares)
