"""Choosing the release that another is compared with."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Sum

from ingest.models import Project, ProjectRelease, ReleaseDay, SessionDay
from ingest.releases.order import Release, older_than, releases_of
from ingest.releases.queries import SessionTotals, session_totals
from ingest.versions import version_key
from symbols.base.batches import chunked

#: A release's size is judged among so many that are next to it.
NEIGHBOURS = 10
#: A stray version, such as a debug build or a typo, has less than this share of their largest.
STRAY_SHARE = 0.01
#: With either of these, a version is in real use however large the others are.
REAL_SESSIONS, REAL_CRASHES = 1_000, 10
#: Fewer crashes may all be on one OS by chance.
TELLING_CRASHES = 5


class Size(NamedTuple):
    sessions: int
    crashes: int


def previous(project: Project, version: str, releases: list[Release] | None = None) -> str | None:
    """Return the nearest older release on the same OS. Pass `releases_of(project)` if at hand.

    Stray versions, and previews before a final release, are chosen only if there is no other.
    """
    older = older_than(releases_of(project) if releases is None else releases, version)
    if not older:
        return None
    os_names = _os_names(project, version)
    is_final = version_key(version).is_final
    passed_over = []
    for candidate, is_stray in _with_strays_marked(project, version, older):
        if is_stray or (is_final and not version_key(candidate).is_final):
            passed_over.append(candidate)
        elif _may_run_on(project, candidate, os_names):
            return candidate
    return next((each for each in passed_over if _may_run_on(project, each, os_names)), None)


def _with_strays_marked(
    project: Project, version: str, older: list[Release]
) -> Iterator[tuple[str, bool]]:
    for versions in chunked((release.version for release in older), NEIGHBOURS):
        sizes = _sizes(project, [version, *versions])
        largest = max(sizes.values())
        for candidate in versions:
            yield candidate, _is_stray(sizes[candidate], largest)


def _is_stray(size: Size, largest: Size) -> bool:
    if size.sessions >= REAL_SESSIONS or size.crashes >= REAL_CRASHES:
        return False
    if largest.sessions:
        return size.sessions < STRAY_SHARE * largest.sessions
    return size.crashes < STRAY_SHARE * largest.crashes


def _sizes(project: Project, versions: list[str]) -> dict[str, Size]:
    totals = session_totals(project, ("app_version",), app_version__in=versions)
    certain = ProjectRelease.objects.filter(project=project, release__in=versions, is_certain=True)
    crashes = dict(certain.values_list("release", "count"))
    return {
        version: Size(totals.get((version,), SessionTotals()).sessions, crashes.get(version, 0))
        for version in versions
    }


def _may_run_on(project: Project, version: str, os_names: set[str]) -> bool:
    """One project may hold an iOS app and an Android app, each with version numbers of its own."""
    its_own = _os_names(project, version) if os_names else set()
    return not its_own or not its_own.isdisjoint(os_names)


def _os_names(project: Project, version: str) -> set[str]:
    """Return where a release runs, as its sessions or enough of its crashes tell."""
    days = SessionDay.objects.filter(project=project, app_version=version).exclude(os_name="")
    if names := set(days.values_list("os_name", flat=True).distinct()):
        return names
    rows = ReleaseDay.objects.filter(project=project, release=version).exclude(os_name="")
    crashes = dict(rows.values_list("os_name").annotate(Sum("count")))
    return set(crashes) if sum(crashes.values()) >= TELLING_CRASHES else set()
