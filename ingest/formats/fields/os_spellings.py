"""OS versions as people write them, and the one spelling that each is stored in."""

import re
from typing import NamedTuple

from ingest.formats.fields.os_versions import ANDROID, APPLE_NAMES, BETA, beta_number

OS_NAMES = {
    name.lower(): name for name in (ANDROID, "iOS", "macOS", "tvOS", "watchOS", "visionOS", "Linux")
} | {"iphone os": "iOS", "ipados": "iOS", "mac os x": "macOS"}
#: The release of each API level, as its devices write it.
ANDROID_RELEASES = {
    19: "4.4",
    21: "5.0",
    22: "5.1",
    23: "6.0",
    24: "7.0",
    25: "7.1",
    26: "8.0.0",
    27: "8.1.0",
    28: "9",
    29: "10",
    30: "11",
    31: "12",
    32: "12",
    33: "13",
    34: "14",
    35: "15",
    36: "16",
    37: "17",
}
#: These stay words: one may cover several versions, or stand for a preview that has no number.
CODENAMES = {
    ANDROID: (
        *("KitKat", "Lollipop", "Marshmallow", "Nougat", "Oreo", "Pie", "Q", "R", "S", "Sv2"),
        *("Tiramisu", "UpsideDownCake", "VanillaIceCream", "Baklava", "CinnamonBun", "CANARY"),
    ),
    "macOS": (
        *("High Sierra", "Mojave", "Catalina", "Big Sur", "Monterey", "Ventura", "Sonoma"),
        *("Sequoia", "Tahoe"),
    ),
}

# "26.4", "iOS 26.4 beta 2", "Version 26.4 (Build 23E5207q)", "macOS 26.3.1 (a)", "14 (API 34)",
# "API level 34", "android-34", "Android 12L", "Baklava beta 2", "26.5 RC 2"
_WRITTEN = re.compile(
    rf"(?P<name>{'|'.join(OS_NAMES)})? ?(?:version:? ?)?"
    r"(?:v?(?P<number>\d+(?:[.,]\d+)*|12L)"
    r"|(?:(?:api|sdk)(?: level)?[ :-]*|(?<=android)-)(?P<level>\d\d?)"
    r"|(?P<word>[a-z][a-z2 ]*?))"
    # A release candidate reports the release's version, and is usually the very same build.
    r"(?:(?<=\d)[ -]?(?:rc|gm|release candidate)(?:[ .]?\d)?)?"
    rf"{BETA}(?: \([a-z]\))?(?: \((?:api|sdk)(?: level)? ?(?P<also_level>\d\d?)\))?"
    r"(?: \((?:build )?(?P<build>[\w.]+)\))?",
    re.IGNORECASE | re.ASCII,
)


class WrittenOs(NamedTuple):
    """What the text of an OS version says. An unknown text is ""."""

    name: str = ""
    version: str = ""
    build: str = ""
    beta: bool = False
    beta_number: int | None = None


def usual_name(name: str) -> str:
    return OS_NAMES.get(name.lower(), name)


def read_version(text: str, os_name: str = "") -> WrittenOs | None:
    """Understand a version, or return None. `os_name` is the OS to assume if the text names none.

    The result has a name only if the text states or implies one, as "API 34" does.
    """
    match = _WRITTEN.fullmatch(" ".join(text.split()))
    if not match:
        return None
    stated_name = usual_name(match["name"] or "")
    implied_name, version = _version_in(match)
    if not version or (implied_name and (stated_name or os_name) not in ("", implied_name)):
        return None
    name = stated_name or implied_name
    return WrittenOs(name, version, match["build"] or "", bool(match["beta"]), beta_number(match))


def usual_version(os_name: str, version: str) -> str:
    """Write a version as its OS does: Android's 14.0 is 14, and iOS 26.4.0 is 26.4."""
    if os_name == ANDROID:
        short = _without_zeros(version)
        releases = (each for each in ANDROID_RELEASES.values() if _without_zeros(each) == short)
        return next(releases, short if short.isdecimal() else version)
    if os_name.endswith("OS") and version.count(".") == 2:
        return version.removesuffix(".0")
    return version


def with_minor(os_name: str, version: str) -> str:
    """Write iOS 26 as 26.0, as its reports do. This is for forms: the API keeps what it is sent."""
    return f"{version}.0" if os_name in APPLE_NAMES.values() and version.isdecimal() else version


def _version_in(match: re.Match[str]) -> tuple[str, str]:
    """Return the OS that the spelling implies, if any, and the version, or "" if there is none."""
    if match["level"]:
        return ANDROID, ANDROID_RELEASES.get(int(match["level"]), "")
    if match["word"]:
        return _codename(match["word"])
    number = match["number"].replace(",", ".")
    if number.upper() == "12L":
        return ANDROID, "12"
    if match["also_level"]:
        release = ANDROID_RELEASES.get(int(match["also_level"]), "")
        agrees = release.partition(".")[0] == number.partition(".")[0]
        return ANDROID, number if agrees else ""
    return "", number


def _codename(word: str) -> tuple[str, str]:
    for os_name, codenames in CODENAMES.items():
        for codename in codenames:
            if _letters(codename) == _letters(word):
                return os_name, codename
    return "", ""


def _letters(word: str) -> str:
    return word.replace(" ", "").lower()


def _without_zeros(version: str) -> str:
    while version.endswith(".0"):
        version = version.removesuffix(".0")
    return version
