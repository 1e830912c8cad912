"""Names, versions and builds of operating systems."""

import re

from ingest.crash import Crash, Platform

ANDROID = "Android"
APPLE_NAMES = {
    "iphone os": "iOS",
    "ios": "iOS",
    "ipados": "iPadOS",
    "mac os x": "macOS",
    "mac os": "macOS",
    "macos": "macOS",
    "os x": "macOS",
    "apple tvos": "tvOS",
    "tvos": "tvOS",
    "watch os": "watchOS",
    "watchos": "watchOS",
    "visionos": "visionOS",
    "xros": "visionOS",
}
PRINTED_OS_NAMES = {**APPLE_NAMES, "android": ANDROID}

# " beta", " Beta 4", "-beta.4", " developer beta 4", " beta 2.1", "b4"
BETA = (
    r"(?P<beta>[ -]?(?:(?P<public>public )|dev(?:eloper)? )?(?:beta|(?<=\d)b(?=\d))"
    r"(?:[ .]?(?P<beta_number>\d+)(?:\.\d)?)?)?"
)
MAX_BETA_DIGITS = 2
# iOS 26.5 beta 4 (23F5054d)
# iPhone OS 26.4 (23E5207q)     macOS 26.3.1 (a) (25D771280a)     Android 13 (TP1A.220624.014)
OS_VERSION = re.compile(
    rf"\b(?P<name>{'|'.join(PRINTED_OS_NAMES)})(?: version)?:? {{0,3}}"
    rf"(?P<version>\d{{1,2}}(?:\.\d{{1,2}}){{0,2}}){BETA}\b(?!-|\.\d|\.sdk)"
    r"(?: \([a-z]\))?(?: \((?:Build )?(?P<build>\w[\w.]{2,60})\))?",
    re.IGNORECASE,
)
# 23E5207q
APPLE_BETA_BUILD = re.compile(r"\d{2}[A-Z]5\d{3}[a-z]")
# UPB2.230407.014     ZP11.251121.010     T3B1.230224.005, the beta of a quarterly release
ANDROID_PREVIEW_BUILD = re.compile(
    r"(?:[N-V]P[PB]\d|[S-U][1-3]B\d|[A-C]P\d\d|Z\w{3})\.\d{6}\.\d{3}(?:\.\w+)?"
)


def is_beta(os_name: str | None, os_version: str | None, os_build: str | None) -> bool:
    """Tell whether a version or a build number marks a preview of the OS."""
    if "beta" in (os_version or "").lower():
        return True
    pattern = ANDROID_PREVIEW_BUILD if os_name == ANDROID else APPLE_BETA_BUILD
    return bool(pattern.fullmatch(os_build or ""))


def set_os(crash: Crash, text: str | None) -> None:
    """Take the OS from a report's own statement, such as "iPhone OS 26.4 (23E5207q)"."""
    if match := OS_VERSION.match(text or ""):
        crash.os_name = os_name(match)
        crash.os_version, crash.os_build = match["version"], match["build"]
        crash.beta, crash.beta_number = crash.beta or bool(match["beta"]), beta_number(match)
        crash.platform = platform_of(crash.os_name)


def beta_number(match: re.Match[str]) -> int | None:
    """Read the number in a match of `BETA`. Apple counts its public betas apart from the rest."""
    digits = match["beta_number"]
    if not digits or match["public"] or len(digits) > MAX_BETA_DIGITS:
        return None
    return int(digits) or None


def with_beta(version: str, beta: bool, number: int | None) -> str:
    """Write a version as in "26.5", "26.5 beta" or "26.5 beta 4"."""
    if not beta:
        return version
    return f"{version} beta {number}" if number else f"{version} beta"


def version_with_beta(match: re.Match[str]) -> str:
    """Return the version in a match of `OS_VERSION`, with its beta mark."""
    return with_beta(match["version"], bool(match["beta"]), beta_number(match))


def os_name(match: re.Match[str]) -> str | None:
    return PRINTED_OS_NAMES.get(match["name"].casefold())


def platform_of(name: str | None) -> Platform:
    return Platform.ANDROID if name == ANDROID else Platform.APPLE
