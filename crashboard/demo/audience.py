"""Who runs the imaginary app on a day: how many sessions, of which release, on which OS."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

DAYS = 90
#: App version -> days since its release.
RELEASES = {"4.0.2": 120, "4.1.0": 80, "4.2.0": 47, "4.3.0": 26, "4.4.0": 6}
#: The share of sessions that a release has on each day of its staged rollout.
STAGES = (0.04, 0.1, 0.19, 0.28, 0.37, 0.44, 0.49)
#: After that, this share of the remaining users updates each day.
DAILY_UPDATES = 0.11
#: A release with a smaller share of the sessions is out of use.
MIN_SHARE = 0.004
#: Monday first.
SESSIONS_BY_WEEKDAY = (12_900, 13_400, 13_300, 13_100, 12_200, 9_800, 10_300)
#: By platform, each value's weight 90 days ago and today. While it is negative, it is not out yet.
OS_VERSIONS: dict[str, dict[str, tuple[float, float]]] = {
    "android": {"13": (3, 1), "14": (5, 3), "15": (5, 5), "16": (1, 5)},
    "apple": {"18.6": (5, 2), "26.1": (5, 2), "26.3": (1, 7), "26.4": (-4.2, 1.2)},
}
OS_NAMES = {"android": "Android", "apple": "iOS"}
PLATFORM_SHARES = {"android": 0.56, "apple": 0.44}
DEVICES = {
    "android": ["google/tokay", "google/shiba", "samsung/dm3q", "samsung/a54x", "Xiaomi/garnet"],
    "apple": ["iPhone15,2", "iPhone16,1", "iPhone17,3", "iPhone18,1", "iPad14,3"],
}


class Group(NamedTuple):
    app_version: str
    os_name: str
    os_version: str


def release_shares(days_ago: int) -> dict[str, float]:
    """Return each release's share of a day's sessions."""
    shares, on_newer = {}, 0.0
    for version, released in reversed(RELEASES.items()):
        reach = _reach(released - days_ago)
        if reach - on_newer >= MIN_SHARE:
            shares[version] = reach - on_newer
        on_newer = reach
    return shares


def os_shares(platform: str, days_ago: int) -> dict[str, float]:
    """Return each OS version's share of a platform's sessions."""
    weights = {}
    for version, (then, today) in OS_VERSIONS[platform].items():
        weight = today + (then - today) * days_ago / DAYS
        if weight > 0:
            weights[version] = weight
    return {version: weight / sum(weights.values()) for version, weight in weights.items()}


def sessions_on(day: date, days_ago: int, part: float) -> Counter[Group]:
    """Count the sessions of a day, of which a `part` between 0 and 1 has passed."""
    total = SESSIONS_BY_WEEKDAY[day.weekday()] * part
    return Counter({group: round(total * share) for group, share in _shares(days_ago)})


def _shares(days_ago: int) -> Iterator[tuple[Group, float]]:
    for platform, platform_share in PLATFORM_SHARES.items():
        for os_version, os_share in os_shares(platform, days_ago).items():
            for release, release_share in release_shares(days_ago).items():
                group = Group(release, OS_NAMES[platform], os_version)
                yield group, platform_share * os_share * release_share


def _reach(age: int) -> float:
    """Return the share of sessions that run a release of this age, or a newer one."""
    if age < 0:
        return 0
    if age < len(STAGES):
        return STAGES[age]
    return 1 - (1 - STAGES[-1]) * (1 - DAILY_UPDATES) ** (age + 1 - len(STAGES))
