"""Spelling an app version one way, for builds and crashes alike. `ingest.versions` orders them."""

import re
from functools import lru_cache

# "V" in "V2.4.0", "version " in "version 2.4", "ver. " in "ver. 2.4"
_LABEL = re.compile(r"(?:v|ver\.?|version|release)[-: ]*(?=\d)", re.IGNORECASE | re.ASCII)
# "2,4" in "2,4" or "2,4 beta", but nothing in the lists "2, 4" and "2,4.1"
_WITH_COMMAS = re.compile(r"\d+(?:,\d+)+(?![\d.,])", re.ASCII)
# " (212)" in "2.4 (212)", "+212" in "2.4+212", " build 212" in "2.4 build 212"
_BUILD_NUMBER = re.compile(r"(?<=\w)(?: ?\(\w[\w.]*\)|\+[\w.-]+| build \d+)$", re.IGNORECASE)
# "com.example.app@" in Sentry's "com.example.app@2.4+212"
_PACKAGE = re.compile(r"^\S+@(?=v?\d)", re.IGNORECASE | re.ASCII)


def normalise(version: str) -> str:
    """Write "V2.4", "version 2.4", "2,4" and "app@2.4" as "2.4". Other text stays as it is."""
    version = _PACKAGE.sub("", version)
    if label := _LABEL.match(version):
        version = version[label.end() :]
    if numbers := _WITH_COMMAS.match(version):
        version = numbers[0].replace(",", ".") + version[numbers.end() :]
    return version


@lru_cache(maxsize=1024)
def release_of(app_version: str) -> str:
    """Return the name of a version's release: "2.4" for "v2.4", "2.4 (212)" and "app@2.4+212"."""
    return _BUILD_NUMBER.sub("", normalise(app_version.strip()))


def build_number_of(app_version: str) -> str:
    """Return what `release_of` leaves out: "212" for "2.4 (212)" and "2.4+212"."""
    match = _BUILD_NUMBER.search(app_version.strip())
    return match[0].lower().removeprefix(" build").strip(" ()+") if match else ""
