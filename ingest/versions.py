"""Ordering of OS and app versions."""

import re
from typing import NamedTuple

# "26.4.1", "v2.0.0-rc.1", "1.4 (212)"
_VERSION = re.compile(r"v?(?P<release>\d{1,18}(?:\.\d{1,18})*)(?P<rest>.*)", re.DOTALL | re.ASCII)
# "-rc.1", " beta 2", "b3"
_PREVIEW = re.compile(r"[-._ ]?(?:alpha|beta|rc|pre|dev|snapshot|[ab]\d)", re.IGNORECASE)
# "212" in " (212)"
_NUMBER = re.compile(r"\d{1,18}", re.ASCII)


class VersionKey(NamedTuple):
    """Sorts 9 < 10 < 26.4 beta < 26.4 < 26.10, with words such as "Baklava" after all numbers."""

    is_word: bool = False
    #: (2, 4) for "2.4.0".
    release: tuple[int, ...] = ()
    #: False for a beta, a release candidate or another preview.
    is_final: bool = True
    #: The numbers after the release, such as that of a beta or a build.
    suffix_numbers: tuple[int, ...] = ()
    word: str = ""


def version_key(version: str) -> VersionKey:
    match = _VERSION.match(version)
    if not match:
        return VersionKey(is_word=True, word=version)
    release = [int(part) for part in match["release"].split(".")]
    while len(release) > 1 and release[-1] == 0:
        release.pop()
    return VersionKey(
        release=tuple(release),
        is_final=not _PREVIEW.match(match["rest"]),
        suffix_numbers=tuple(int(number) for number in _NUMBER.findall(match["rest"])),
    )


def at_or_after(version: str, floor: str) -> bool:
    """Tell whether `version` is known to be no older than `floor`. Words only equal themselves."""
    key, floor_key = version_key(version), version_key(floor)
    if key.is_word or floor_key.is_word:
        return bool(version) and version == floor
    return key >= floor_key
