"""Reading stories.toml: which crashes happen on a day, and what people do."""

import random
import tomllib
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from importlib.resources import files
from typing import Any

from crashboard.demo import audience
from crashboard.demo.crash_files import Occurrence, Story

#: Of each device and OS version.
INSTALLS = 200


@cache
def all_stories() -> list[Story]:
    text = files(__package__).joinpath("stories.toml").read_text()
    stories: list[Story] = tomllib.loads(text)["story"]
    return stories


def events_on(day: int) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield what people do on a day, each event with the number of its story."""
    for number, story in enumerate(all_stories()):
        for event in story.get("events", ()):
            if event["day"] == day:
                yield number, event


def occurrences(
    story: Story, day: int, midnight: datetime, rng: random.Random
) -> Iterator[Occurrence]:
    """Yield a story's crashes of a whole day, which starts at `midnight`."""
    only = story.get("only", {})
    os_shares = audience.os_shares(story["platform"], day)
    for release, rate in _rates(story, day).items():
        for _ in range(int(rate * rng.uniform(0.7, 1.3) + rng.random())):
            drawn = rng.choices(list(os_shares), list(os_shares.values()))[0]
            os_version = only.get("os_version", drawn)
            device = only.get("device") or rng.choice(audience.DEVICES[story["platform"]])
            yield Occurrence(
                at=midnight + timedelta(days=rng.random()),
                pid=rng.randrange(2000, 32000),
                os_version=os_version,
                device=device,
                app_version=release,
                install=f"{device} {os_version} {rng.randrange(story.get('installs', INSTALLS))}",
            )


def _rates(story: Story, day: int) -> dict[str, float]:
    """Return how many crashes each release should expect on a day."""
    (first, last), (first_rate, last_rate) = story["days"], story["rate"]
    if not last <= day <= first:
        return {}
    rate = first_rate + (last_rate - first_rate) * (first - day) / (first - last)
    affected = story.get("only", {}).get("app_version", audience.RELEASES)
    factors = story.get("factors", {})
    return {
        release: rate * share * factors.get(release, 1)
        for release, share in audience.release_shares(day).items()
        if release in affected
    }
