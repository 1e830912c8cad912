"""All that is known of one release, for the API and `crashboard release`."""

from dataclasses import dataclass
from datetime import date

from crashboard.releases import summary
from crashboard.releases.baseline import previous
from crashboard.releases.comparison import Comparison, compare_issues
from crashboard.releases.summary import DayFigures, OsSessions, Summary
from crashboard.releases.verdict import Verdict, judge
from crashboard.stats.trends import last_days, today
from ingest.counts.install_sketches import Installs
from ingest.counts.installs import of_release_days
from ingest.models import Project
from ingest.releases import libraries
from ingest.releases.libraries import LibraryChanges
from ingest.releases.order import Release, find_release, names_for, releases_of
from symbols.base.text import escaped
from symbols.builds.versions import versions_for

DAYS = 30
#: In each list, such as that of new issues.
MAX_ISSUES = 100
#: So many releases are named to someone who asks for one that there is not.
SUGGESTIONS = 5


class NoReleaseError(Exception):
    pass


class SameReleaseError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Report:
    summary: Summary
    by_os: list[OsSessions]
    days: list[DayFigures]
    installs_by_day: dict[date, Installs]
    against: str | None
    verdict: Verdict
    issues: Comparison
    #: None unless builds of both releases are known.
    libraries: LibraryChanges | None


def report_on(project: Project, version: str, against: str | None = None) -> Report:
    """Compare a release with another, by default the previous. Both may be spelled in any way."""
    releases = releases_of(project)
    version = _version_named(project, releases, version)
    if against:
        against = _version_named(project, releases, against)
    else:
        against = previous(project, version, releases)
    if against == version:
        raise SameReleaseError(f"Release {version!r} cannot be compared with itself.")
    changes = libraries.compare(project, version, against) if against else None
    return Report(
        summary=summary.of_versions(project, [version], releases)[0],
        by_os=summary.by_os(project, version),
        days=summary.by_day(project, [version], last_days(DAYS, today()))[version],
        installs_by_day=of_release_days(project, version),
        against=against,
        verdict=judge(project, version, against),
        issues=compare_issues(project, version, against, MAX_ISSUES, releases),
        libraries=changes if changes and changes.is_known else None,
    )


def find_version(project: Project, releases: list[Release], text: str) -> str | None:
    """Name the release that a person means, which may have only uploaded builds so far."""
    if release := find_release(releases, text):
        return release.version
    shipped = versions_for(project.pk).filter(release__in=names_for(escaped(text)))
    return shipped.values_list("release", flat=True).first()


def _version_named(project: Project, releases: list[Release], text: str) -> str:
    if version := find_version(project, releases, text):
        return version
    newest = ", ".join(release.version for release in releases[::-1][:SUGGESTIONS])
    raise NoReleaseError(
        f"The project {project.slug} has no crash, session or build of release {text[:100]!r}. "
        + (f"Its newest releases are: {newest}." if newest else "It has no releases yet.")
    )
