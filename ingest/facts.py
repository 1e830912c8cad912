"""The OS, device and time of a crash.

A correction overrides the report, which overrides the upload's metadata.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, TypedDict

from ingest.crash import Crash, Platform
from ingest.formats.fields import os_spellings
from ingest.formats.fields.os_versions import is_beta, with_beta
from ingest.versions import normalise, release_of, version_key

MAX_LENGTH = 100
MAX_TAGS = 20
MAX_CANDIDATES_NAMED = 3
# "2.0 to 2.3 (4 releases)"
_CANDIDATE_RANGE = re.compile(r"(?P<first>.+) to (?P<last>.+) \(\d+ releases\)")
OS_NAMES = os_spellings.OS_NAMES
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
    #: An id of the app's installation. A correction has none.
    install: str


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
    beta_number: int | None = None
    #: With no app version: the releases that it may belong to, oldest first.
    candidates: tuple[str, ...] = ()

    @property
    def releases(self) -> tuple[str, ...]:
        """Every release that it may belong to."""
        return (release_of(self.app_version),) if self.app_version else self.candidates

    @property
    def app_version_label(self) -> str:
        """Its app version or its candidates, such as "2.0 or 2.0.1"."""
        if len(self.candidates) > MAX_CANDIDATES_NAMED:
            first, *_, last = self.candidates
            return f"{first} to {last} ({len(self.candidates)} releases)"
        return self.app_version or " or ".join(self.candidates)

    @property
    def os_label(self) -> str:
        return f"{self.os_name} {self.os_version}".strip()

    @property
    def version_label(self) -> str:
        """The OS version as a person would enter it, such as "26.5 beta 4"."""
        if not self.os_version or "beta" in self.os_version.lower():
            return self.os_version
        return with_beta(self.os_version, self.beta, self.beta_number)

    def hashed_values(self) -> tuple[object, ...]:
        """Return what identifies an `Environment`. Stored hashes end at the tags, if they can."""
        values = tuple(getattr(self, field.name) for field in fields(self))
        if self.candidates:
            return values
        return values[:-1] if self.beta_number else values[:-2]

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
            beta_number=self.beta_number,
            app_version=self.app_version or None,
            device=self.device or None,
            arch=self.arch or None,
            emulator=self.emulator,
            tags=dict(tag.split(":", 1) for tag in self.tags),
        )

    def filled_from(self, other: "Facts") -> "Facts":
        """Take from another copy of the same crash what this one lacks."""
        os_source = other if not self.os_version and self.os_name in {"", other.os_name} else self
        is_same_version = (self.os_name, self.os_version) == (other.os_name, other.os_version)
        other_number = other.beta_number if self.beta and is_same_version else None
        app_version = self.app_version or other.app_version
        return replace(
            self,
            os_name=os_source.os_name,
            os_version=os_source.os_version,
            os_build=os_source.os_build,
            beta=os_source.beta,
            beta_number=os_source.beta_number or other_number,
            app_version=app_version,
            candidates=() if app_version else self.candidates or other.candidates,
            device=self.device or other.device,
            tags=self.tags or other.tags,
        )

    def corrected(self, corrections: Metadata) -> "Facts":
        """Override these facts. A new OS version drops the old one's build and beta mark."""
        correction = _facts_in(corrections, self.os_name)
        changes: dict[str, Any] = {
            name: getattr(correction, name)
            for name in ("os_name", "os_version", "os_build", "app_version", "device", "tags")
            if name in corrections or getattr(correction, name)
        }
        if "app_version" in changes:
            changes["candidates"] = ()
        os_name = changes.get("os_name", self.os_name)
        version = os_spellings.usual_version(os_name, changes.get("os_version", self.os_version))
        same_version = version == os_spellings.usual_version(os_name, self.os_version)
        if not same_version:
            changes.setdefault("os_build", "")
        still_beta = self.beta and same_version and "os_build" not in changes
        changes["beta"] = correction.beta or still_beta
        if "os_version" in changes and (correction.beta or not still_beta):
            changes["beta_number"] = correction.beta_number
        return _normalised(replace(self, **changes))


def label_includes(label: str, release: str) -> bool:
    """Tell whether a release is among those that a `Facts.app_version_label` names."""
    if ends := _CANDIDATE_RANGE.fullmatch(label):
        return version_key(ends["first"]) <= version_key(release) <= version_key(ends["last"])
    return release in map(release_of, label.split(" or "))


def facts_of(crash: Crash, metadata: Metadata, apple_platform: str) -> Facts:
    sender = _facts_in(metadata) if metadata else Facts()
    os_name = crash.os_name or sender.os_name
    if not os_name and crash.platform is Platform.APPLE:
        os_name = apple_platform
    # If the metadata contradicts the report on the OS or its version, ignore its other OS fields.
    versions = {
        os_spellings.usual_version(os_name, version)
        for version in (crash.os_version, sender.os_version)
        if version
    }
    agrees = sender.os_name in {"", os_name} and len(versions) < 2
    sender_os = sender if agrees else Facts()
    is_same_build = not crash.os_build or sender_os.os_build in {"", crash.os_build}
    return _normalised(
        Facts(
            os_name=_cut(os_name),
            os_version=_cut(crash.os_version) or sender_os.os_version,
            os_build=_cut(crash.os_build) or sender_os.os_build,
            beta=crash.beta or (sender_os.beta and not crash.os_build),
            beta_number=crash.beta_number or (sender_os.beta_number if is_same_build else None),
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


def dated(crash: Crash, occurred_at: datetime | None) -> Crash:
    """Return the crash at its settled time, from which the lines of a logcat get theirs."""
    log = []
    for line in crash.log:
        if occurred_at and line.before_crash is not None:
            log.append(replace(line, time=occurred_at - line.before_crash))
        else:
            log.append(line)
    return replace(crash, occurred_at=occurred_at, log=log)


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


def _facts_in(metadata: Metadata, known_os: str = "") -> Facts:
    """Read metadata the way people write it: "ios" is iOS, and "iOS 26.4 beta" is three facts."""
    name = os_spellings.usual_name(_cut(metadata.get("os_name")))
    text = _cut(metadata.get("os_version"))
    written = os_spellings.read_version(text, name if "os_name" in metadata else known_os)
    written = written or os_spellings.WrittenOs(version=text)
    return Facts(
        os_name=name or written.name,
        os_version=written.version,
        os_build=_cut(metadata.get("os_build")) or written.build,
        beta=written.beta,
        beta_number=written.beta_number,
        app_version=_cut(metadata.get("app_version")),
        device=_cut(metadata.get("device")),
        tags=_tags(metadata.get("tags", {})),
    )


def _normalised(facts: Facts) -> Facts:
    """Spell the OS and app versions one way, and mark a beta that only the build shows."""
    version = os_spellings.usual_version(facts.os_name, facts.os_version)
    beta = facts.beta or is_beta(facts.os_name, version, facts.os_build)
    number = facts.beta_number if beta else None
    app_version = normalise(facts.app_version)
    return replace(
        facts, os_version=version, beta=beta, beta_number=number, app_version=app_version
    )


def _cut(text: str | None) -> str:
    return (text or "").strip()[:MAX_LENGTH]


def _tags(tags: dict[str, str]) -> tuple[str, ...]:
    return tuple(sorted({f"{_cut(key)}:{_cut(value)}" for key, value in tags.items()}))
