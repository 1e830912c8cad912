"""Names and versions of operating systems and processors."""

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
OS_NAMES = {**APPLE_NAMES, "android": ANDROID}

#: Each spelling is in lower case, with no dashes or underscores, and the longest come first.
ARCHITECTURES = {
    "arm64": "arm64",
    "aarch64": "arm64",
    "x8664": "x86_64",
    "amd64": "x86_64",
    "riscv64": "riscv64",
    "arm": "arm",
    "thumb": "arm",
    "x86": "x86",
    "i386": "x86",
    "i686": "x86",
}
#: A register that only one architecture has.
DISTINCTIVE_REGISTERS = {
    "rip": "x86_64",
    "rax": "x86_64",
    "eip": "x86",
    "eax": "x86",
    "x0": "arm64",
    "x29": "arm64",
    "r0": "arm",
}

# iPhone OS 26.4 (23E5207q)     macOS 26.3.1 (a) (25D771280a)     Android 13 (TP1A.220624.014)
OS_VERSION = re.compile(
    rf"\b(?P<name>{'|'.join(OS_NAMES)})(?: version)?:? {{0,3}}"
    r"(?P<version>\d{1,2}(?:\.\d{1,2}){0,2})\b(?!-|\.\d|\.sdk)"
    r"(?: \([a-z]\))?(?: \((?:Build )?(?P<build>\w[\w.]{2,60})\))?",
    re.IGNORECASE,
)
# 23E5207q
APPLE_BETA_BUILD = re.compile(r"\d{2}[A-Z]5\d{3}[a-z]")
# UPB2.230407.014     ZP11.251121.010
ANDROID_PREVIEW_BUILD = re.compile(r"(?:[N-V]P[PB]\d|[A-C]P\d\d|Z\w{3})\.\d{6}\.\d{3}(?:\.\w+)?")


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
        crash.platform = platform_of(crash.os_name)


def os_name(match: re.Match[str]) -> str | None:
    return OS_NAMES.get(match["name"].casefold())


def platform_of(name: str | None) -> Platform:
    return Platform.ANDROID if name == ANDROID else Platform.APPLE


def architecture(text: str | None) -> str | None:
    """Return the usual name of an ABI or CPU type, such as "arm64" for "ARM-64 (Native)"."""
    spelling = (text or "").lower().replace("-", "").replace("_", "")
    return next((name for start, name in ARCHITECTURES.items() if spelling.startswith(start)), None)


def architecture_of_registers(registers: dict[str, int]) -> str | None:
    return next((arch for name, arch in DISTINCTIVE_REGISTERS.items() if name in registers), None)
