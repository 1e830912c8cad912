"""The OS versions of a project, and which of them is its newest."""

from dataclasses import dataclass
from datetime import date

from django.db.models import Min, Sum

from crashboard.stats.os_versions import OsVersion
from ingest.models import Project
from ingest.versions import VersionKey, version_key


@dataclass(frozen=True)
class Version:
    os: OsVersion
    crashes: int
    first_day: date
    #: Orders the versions that appeared on one day.
    first_row: int

    @property
    def arrival(self) -> tuple[date, int]:
        return self.first_day, self.first_row

    @property
    def number(self) -> VersionKey:
        return version_key(self.os.version)


def project_versions(project: Project) -> list[Version]:
    """List each OS in turn, newest version first, and the unknown at the end."""
    rows = project.days.values_list("os_name", "os_version", "beta")
    sums = rows.annotate(Sum("count"), Min("day"), Min("pk"))
    versions = [
        Version(OsVersion(name, number, beta), crashes, first_day, first_row)
        for name, number, beta, crashes, first_day, first_row in sums
    ]
    versions.sort(key=lambda version: version.os.order, reverse=True)
    return sorted(versions, key=lambda version: version.os.order.os)


def newest(versions: list[Version]) -> OsVersion:
    """Return the version that appeared last, passing over those that were old by then."""
    numbered = [each for each in versions if not each.number.is_word]
    current = [each for each in numbered if not _is_superseded(each, numbered)]
    # One crash on another OS says nothing of that version's age, unless it follows an older one.
    likely = [each for each in current if each.crashes > 1 or _is_update(each, numbered)]
    candidates = likely or current or versions
    return max(candidates, key=lambda each: (bool(each.os.version), each.arrival)).os


def _is_superseded(version: Version, versions: list[Version]) -> bool:
    """A release is still current while only betas have a higher number."""
    return any(
        other.number > version.number and (version.os.beta or not other.os.beta)
        for other in versions
        if other.os.name == version.os.name
    )


def _is_update(version: Version, versions: list[Version]) -> bool:
    return any(
        other.os.order < version.os.order and other.arrival < version.arrival
        for other in versions
        if other.os.name == version.os.name
    )
