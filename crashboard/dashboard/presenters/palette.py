"""The colours of OS and app versions in charts."""

from collections.abc import Iterable

from crashboard.stats import app_versions
from crashboard.stats.app_versions import AppVersion
from crashboard.stats.os_versions import OsVersion

#: How many colours charts.css defines.
COLOURS = 12


class Palette:
    """Gives each version of a page one colour, whatever the range. A beta has its release's."""

    def __init__(self, os_versions: Iterable[OsVersion]) -> None:
        known = sorted((each for each in os_versions if each.version), key=lambda each: each.order)
        releases = dict.fromkeys((each.name, each.version) for each in known)
        self._colours = {release: index % COLOURS for index, release in enumerate(releases)}
        # A major version takes the colour of its first release.
        for each in known:
            colour = self._colours[each.name, each.version]
            self._colours.setdefault((each.name, each.major.version), colour)

    def css(self, os_version: OsVersion) -> str:
        grey = {"": "unknown", "Android": "unknown-android"}.get(os_version.name, "unknown-other")
        colour = self._colours.get((os_version.name, os_version.version), grey)
        return f"colour-{colour} beta" if os_version.beta else f"colour-{colour}"


class ReleasePalette:
    """Gives releases their colours in the order of `names`, which is oldest first."""

    def __init__(self, names: Iterable[str]) -> None:
        self._colours = {name: index % COLOURS for index, name in enumerate(names)}

    def css(self, name: str) -> str:
        return f"colour-{self._colours.get(name, 'unknown')}"


def release_colours(versions: list[AppVersion]) -> list[str]:
    """Colour the series of one chart."""
    palette = ReleasePalette(version.release for version in versions)
    greys = {app_versions.UNKNOWN: "colour-unknown", app_versions.OTHERS: "colour-unknown-other"}
    return [greys.get(version) or palette.css(version.release) for version in versions]
