"""How often steady traffic is taken for a spike, and how soon a real one is caught."""

from random import Random

from crashboard.alerts.triggers.rises import HOUR, MINUTE
from tests.support import traffic

ISSUES, BUSIEST, WEEKS = 1_000, 3_000, 2
TRIALS = 100
#: A tenfold rise starts from so many crashes in 15 minutes.
BASE_RATES = (0.5, 1, 2, 3, 5, 8)
HABITS = {
    "reported at once": {},
    "30% reported late, 1% in crash loops": {"late": 0.3, "loops": 0.01},
}


def measure(folder, scale):
    chance = Random(1)
    rates = traffic.rates(ISSUES, BUSIEST)
    days, trials = max(1, round(7 * WEEKS * scale)), max(1, round(TRIALS * scale))
    for name, habits in HABITS.items():
        count = traffic.false_spikes(chance, rates, days, **habits)
        is_met = count <= days / 7
        yield (
            f"{name}: {count} false spikes of {ISSUES} issues in {days} days; "
            f"at most one a week: {'met' if is_met else 'MISSED'}"
        )
        for rate in BASE_RATES:
            waits = [traffic.time_to_catch(chance, rate, **habits) for _ in range(trials)]
            yield (
                f"  tenfold from {rate:>3} in 15 minutes: caught within 15 minutes "
                f"{_share(waits, 15 * MINUTE):4.0%}, within an hour {_share(waits, HOUR):4.0%}"
            )


def _share(waits, limit):
    return sum(wait is not None and wait <= limit for wait in waits) / len(waits)
