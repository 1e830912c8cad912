"""Which releases a crash can belong to, going by the builds in its stack."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from ingest.versions import release_of, spellings_of, version_key

#: A moment at which every upload is known.
EVER = datetime.max.replace(tzinfo=UTC)


class Shipment(NamedTuple):
    """One build in one app version, as a `BuildVersion` records it."""

    short_id: str
    arch: str
    version: str
    release: str
    since: datetime

    def is_in(self, version: str) -> bool:
        """Build numbers tell two versions of a release apart only if both have one."""
        if self.version == self.release:
            return self.release == release_of(version)
        return version in (self.version, self.release)


@dataclass(frozen=True)
class Library:
    """One of the app's libraries in a stack."""

    #: Those of the build in the stack.
    own: Sequence[Shipment]
    #: Those of the other builds of that name, for the same architecture.
    others: Sequence[Shipment]
    is_crashing: bool

    def rules_out(self, version: str, moment: datetime) -> bool:
        """Tell whether that version ships another build of the library, and not this one.

        A build with no version may be one more flavour of the release. So nothing uploaded after
        `moment` counts against it, which would take a crash's version and give it none.
        """
        if any(shipment.is_in(version) for shipment in self.own):
            return False
        known_by = EVER if self.own else moment
        return any(other.since <= known_by and other.is_in(version) for other in self.others)


def inherited_versions(
    libraries: Sequence[Library], occurred_at: datetime, received_at: datetime
) -> list[str]:
    """Return a version of each release that a crash may belong to, oldest first.

    These are the releases that shipped all its builds and existed at its time. If there were none,
    its builds came late, and the first upload to give an answer stands in for that time.
    """
    own = [shipment for library in libraries for shipment in library.own]
    later = sorted({shipment.since for shipment in own if shipment.since > occurred_at})
    for moment in (occurred_at, *later):
        releases = _shipping_all(libraries, moment)
        releases -= _ruled_out(releases, libraries, max(moment, received_at))
        if releases:
            # Later uploads may narrow the choice, but not to nothing.
            releases = (releases & _shipping_all(libraries, EVER)) or releases
            known = [shipment for shipment in own if shipment.since <= moment]
            return _in_order(_version_in(release, known) for release in releases)
    return []


def versions_instead_of(
    sent: str, libraries: Sequence[Library], occurred_at: datetime, received_at: datetime
) -> list[str] | None:
    """Return what a crash inherits if its sender is overruled, and otherwise None.

    A crash is often sent at the app's next start, which may come after an update.
    """
    sent = _as_shipped(sent, libraries)
    against = [library for library in libraries if library.rules_out(sent, received_at)]
    if not against:
        return None
    inherited = inherited_versions(libraries, occurred_at, received_at)
    if any(library.is_crashing or (library.own and inherited) for library in against):
        return inherited
    return None


def _as_shipped(sent: str, libraries: Sequence[Library]) -> str:
    """An app may call itself 2.1.0 while its builds were uploaded as 2.1."""
    releases: set[str] = set()
    for library in libraries:
        releases.update(shipment.release for shipment in (*library.own, *library.others))
    return next((each for each in spellings_of(sent) if release_of(each) in releases), sent)


def _shipping_all(libraries: Sequence[Library], moment: datetime) -> set[str]:
    """Go by what had been uploaded at a moment. A build with no version then does not count."""
    each_builds = []
    for library in libraries:
        if releases := {shipment.release for shipment in library.own if shipment.since <= moment}:
            each_builds.append(releases)
    return set.intersection(*each_builds) if each_builds else set()


def _ruled_out(releases: set[str], libraries: Sequence[Library], moment: datetime) -> set[str]:
    ruled_out: set[str] = set()
    for library in libraries:
        if library.others:
            ruled_out.update(name for name in releases if library.rules_out(name, moment))
    return ruled_out


def _version_in(release: str, shipments: Iterable[Shipment]) -> str:
    """Keep a build number, such as that of "2.4 (212)", if there is only one."""
    versions = {shipment.version for shipment in shipments if shipment.release == release}
    return versions.pop() if len(versions) == 1 else release


def _in_order(versions: Iterable[str]) -> list[str]:
    return sorted(versions, key=lambda version: (version_key(version), version))
