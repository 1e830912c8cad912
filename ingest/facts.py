"""The OS, device and time of a crash.

A correction overrides the report, which overrides the upload's metadata.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, TypedDict

from ingest.crash import Crash, Platform
from ingest.formats.fields.os_versions import is_beta

MAX_LENGTH = 100
MAX_TAGS = 20
OS_NAMES = {
    name.lower(): name
    for name in ("Android", "iOS", "macOS", "tvOS", "watchOS", "visionOS", "Linux")
} | {"iphone os": "iOS", "ipados": "iOS", "mac os x": "macOS"}
# "26.4", "iOS 26.4 beta 2", "Version 26.4 (Build 23E5207q)"
_OS_VERSION = re.compile(
    rf"(?:(?P<name>{'|'.join(OS_NAMES)})|version)? ?v?(?P<version>\d+(?:[.,]\d+)*)"
    r"(?P<beta> ?beta(?: ?\d+)?)?(?: \((?:build )?(?P<build>[\w.]+)\))?",
    re.IGNORECASE,
)
#: An earlier time comes from a clock that was never set.
EARLIEST = datetime(2008, 1, 1, tzinfo=UTC)
#: How far a zone that was only assumed can put a time ahead.
ZONE_SLACK = timedelta(hours=26)


class Metadata(TypedDict, total=False):
    """The fields of an upload, or of a correction. In a correction, "" means unknown."""

    os_name: str
    os_version: str
    os_build: str
    app_version: str
    device: str
    #: ISO 8601 with a zone.
    occurred_at: str
    tags: dict[str, str]


@dataclass(frozen=True, slots=True)
class Facts:
    """What crashes are counted by. An unknown text is ""."""

    os_name: str = ""
    os_version: str = ""
    os_build: str = ""
    beta: bool = False
    app_version: str = ""
    device: str = ""
    arch: str = ""
    emulator: bool | None = None
    tags: tuple[str, ...] = ()

    @property
    def os_label(self) -> str:
        return f"{self.os_name} {self.os_version}".strip()

    def facets(self) -> Iterator[tuple[str, str]]:
        """Yield the known facts as (key, value)."""
        known = {
            "os": self.os_name,
            "os_version": self.os_version and self.os_label,
            "app_version": self.app_version,
            "device": self.device,
            "arch": self.arch,
            "emulator": {True: "yes", False: "no", None: ""}[self.emulator],
        }
        yield from ((key, value) for key, value in known.items() if value)
        yield from (("tag", tag) for tag in self.tags)

    def applied_to(self, crash: Crash) -> Crash:
        return replace(
            crash,
            os_name=self.os_name or None,
            os_version=self.os_version or None,
            os_build=self.os_build or None,
            beta=self.beta,
            app_version=self.app_version or None,
            device=self.device or None,
            arch=self.arch or None,
            emulator=self.emulator,
            tags=dict(tag.split(":", 1) for tag in self.tags),
        )

    def filled_from(self, other: "Facts") -> "Facts":
        """Take from another copy of the same crash what this one lacks."""
        os_source = other if not self.os_version and self.os_name in {"", other.os_name} else self
        return replace(
            self,
            os_name=os_source.os_name,
            os_version=os_source.os_version,
            os_build=os_source.os_build,
            beta=os_source.beta,
            app_version=self.app_version or other.app_version,
            device=self.device or other.device,
            tags=self.tags or other.tags,
        )

    def corrected(self, corrections: Metadata) -> "Facts":
        """Override these facts. A new OS version drops the old one's build and beta mark."""
        correction = _facts_in(corrections)
        changes: dict[str, Any] = {
            name: getattr(correction, name)
            for name in ("os_name", "os_version", "os_build", "app_version", "device", "tags")
            if name in corrections or getattr(correction, name)
        }
        same_version = changes.get("os_version", self.os_version) == self.os_version
        if not same_version:
            changes.setdefault("os_build", "")
        still_beta = self.beta and same_version and "os_build" not in changes
        return _normalised(replace(self, beta=correction.beta or still_beta, **changes))


def facts_of(crash: Crash, metadata: Metadata, apple_platform: str) -> Facts:
    sender = _facts_in(metadata)
    os_name = crash.os_name or sender.os_name
    if not os_name and crash.platform is Platform.APPLE:
        os_name = apple_platform
    # If the metadata contradicts the report on the OS or its version, ignore its other OS fields.
    agrees = sender.os_name in {"", os_name} and (
        not crash.os_version or sender.os_version in {"", crash.os_version}
    )
    sender_os = sender if agrees else Facts()
    return _normalised(
        Facts(
            os_name=_cut(os_name),
            os_version=_cut(crash.os_version) or sender_os.os_version,
            os_build=_cut(crash.os_build) or sender_os.os_build,
            beta=crash.beta or (sender_os.beta and not crash.os_build),
            app_version=_cut(crash.app_version) or sender.app_version,
            device=_cut(crash.device) or sender.device,
            arch=_cut(crash.arch),
            emulator=crash.emulator,
            tags=_tags(metadata.get("tags", {}) | crash.tags),
        )
    )


def time_of(crash: Crash, metadata: Metadata, zone: tzinfo, received_at: datetime) -> datetime:
    """Return the best time that is known, in UTC and never after the upload."""
    for moment in (reported_time(crash, zone, received_at), metadata_time(metadata)):
        if moment and moment >= EARLIEST:
            return min(moment, received_at).astimezone(UTC)
    return received_at


def metadata_time(metadata: Metadata) -> datetime | None:
    text = metadata.get("occurred_at")
    return datetime.fromisoformat(text) if text else None


def reported_time(crash: Crash, zone: tzinfo, received_at: datetime) -> datetime | None:
    if not crash.occurred_at:
        return None
    moment = crash.occurred_at.replace(tzinfo=crash.occurred_at.tzinfo or zone)
    if crash.year_is_known:
        return moment
    latest = received_at + ZONE_SLACK
    for year in range(latest.year, latest.year - 9, -1):
        try:
            candidate = moment.replace(year=year)
        except ValueError:  # 29 February
            continue
        if candidate <= latest:
            return candidate
    return None


def _facts_in(metadata: Metadata) -> Facts:
    """Read metadata the way people write it: "ios" is iOS, and "iOS 26.4 beta" is three facts."""
    name, version = _cut(metadata.get("os_name")), _cut(metadata.get("os_version"))
    build, beta = _cut(metadata.get("os_build")), False
    if match := _OS_VERSION.fullmatch(" ".join(version.split())):
        name, version = name or match["name"] or "", match["version"].replace(",", ".")
        build, beta = build or match["build"] or "", bool(match["beta"])
    return Facts(
        os_name=OS_NAMES.get(name.lower(), name),
        os_version=version,
        os_build=build,
        beta=beta,
        app_version=_cut(metadata.get("app_version")),
        device=_cut(metadata.get("device")),
        tags=_tags(metadata.get("tags", {})),
    )


def _normalised(facts: Facts) -> Facts:
    """Write the version as its OS does, and mark a beta that only the build shows."""
    if facts.os_name.endswith("OS") and facts.os_version.count(".") == 2:
        facts = replace(facts, os_version=facts.os_version.removesuffix(".0"))
    if not facts.beta and is_beta(facts.os_name, facts.os_version, facts.os_build):
        return replace(facts, beta=True)
    return facts


def _cut(text: str | None) -> str:
    return (text or "").strip()[:MAX_LENGTH]


def _tags(tags: dict[str, str]) -> tuple[str, ...]:
    return tuple(sorted({f"{_cut(key)}:{_cut(value)}" for key, value in tags.items()}))
