"""How often the verdict on a simulated rollout is wrong. docs/releases.md has the method."""

from dataclasses import replace

from crashboard.releases.rates import Outcome
from tests.support.rollouts import Rollout, share_ever, share_worse_at

RUNS = 1_000
HALF = (0.5,) * 7
ROLLOUTS = {
    "Staged": Rollout(),
    "Early adopters on a crashier OS": Rollout(early_adopters=10),
    "Crashes arrive 12 hours late": Rollout(delay_hours=12),
    "An outage triples both rates for a day": Rollout(outages=((3, 3),)),
    "Crash loops": Rollout(has_loops=True),
    "All four": Rollout(early_adopters=10, delay_hours=12, outages=((3, 3),), has_loops=True),
    "Everyone updates at once": Rollout(shares=(1,) * 7, daily_sessions=5_000),
    "Half update, no history": Rollout(shares=HALF, daily_sessions=5_000, history=0),
    "Half update, in a mild outage": Rollout(
        shares=HALF, daily_sessions=5_000, outages=((0, 1.5), (1, 1.5))
    ),
    "No installation ids": Rollout(has_ids=False),
    "Crash loops, no installation ids": Rollout(has_loops=True, has_ids=False),
}


def measure(_folder, scale):
    runs = max(round(RUNS * scale), 1)
    yield f"{runs} rollouts each. False worse, asked hourly | doubling found by 50 expected, asked hourly | asked once | by 25, hourly | doubling ever called same"
    for name, rollout in ROLLOUTS.items():
        doubled = replace(rollout, ratio=2)
        shares = (
            share_ever(Outcome.WORSE, rollout, runs),
            share_ever(Outcome.WORSE, doubled, runs, until_expected=50),
            share_worse_at(50, doubled, runs),
            share_ever(Outcome.WORSE, doubled, runs, until_expected=25),
            share_ever(Outcome.SAME, doubled, runs, until_expected=100),
        )
        yield f"{name:40}" + "".join(f"{share:8.1%}" for share in shares)
