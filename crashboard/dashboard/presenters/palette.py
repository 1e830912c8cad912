"""The colours of OS versions in charts."""

from collections.abc import Iterable

from crashboard.stats.os_versions import OsVersion

#: How many colours charts.css defines.
COLOURS = 12


class Palette:
    """Gives each version of a page one colour, whatever the range. A beta has its release's."""

    def __init__(self, systems: Iterable[OsVersion]) -> None:
        known = sorted((system for system in systems if system.version), key=lambda s: s.order)
        releases = dict.fromkeys((system.name, system.version) for system in known)
        self._colours = {release: index % COLOURS for index, release in enumerate(releases)}
        for system in known:
            self._colours.setdefault(system.major[:2], self._colours[system[:2]])

    def css(self, system: OsVersion) -> str:
        grey = {"": "unknown", "Android": "unknown-android"}.get(system.name, "unknown-other")
        colour = self._colours.get(system[:2], grey)
        return f"colour-{colour}" + " beta" * system.beta
