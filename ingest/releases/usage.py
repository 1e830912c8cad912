"""Daily counts of sessions that a team posts, and the crashes that count against them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from ingest.crash import Addressing, Crash
from ingest.facts import Metadata, facts_of
from ingest.formats.fields.releases import version_of
from ingest.models import Project, ReleaseDay, SessionDay, Usage
from ingest.releases import session_days
from ingest.releases.coverage import Os, covering_os
from ingest.versions import build_number_of, release_of
from symbols.base import turns
from symbols.base.batches import chunked

STEP_ROWS = 100


class Row(NamedTuple):
    """A count, as it was posted."""

    day: date
    app_version: str
    os_name: str
    os_version: str
    sessions: int


class Key(NamedTuple):
    """What a count is stored under, spelled as crashes are."""

    app_version: str
    day: date
    os_name: str
    os_version: str
    build_number: str


class DayOnOs(NamedTuple):
    """The part of a release that one posted count covers."""

    day: date
    os: Os


def key_of(row: Row) -> Key:
    stated = Metadata(os_name=row.os_name, os_version=row.os_version)
    facts = facts_of(Crash("", Addressing.LOADED), stated, apple_platform="")
    release = release_of(version_of(row.app_version) or "")
    return Key(release, row.day, facts.os_name, facts.os_version, build_number_of(row.app_version))


def replace(project: Project, rows: Iterable[Row]) -> None:
    """Store counts in place of those with their keys. A count of zero removes one.

    Rows that are spelled differently but have one key, such as iOS and iPadOS, add up.
    """
    latest = {row._replace(sessions=0): row for row in rows}
    counts: Counter[Key] = Counter()
    for row in latest.values():
        counts[key_of(row)] += row.sessions
    steps = chunked(sorted(counts.items()), STEP_ROWS)
    turns.for_each(partial(Project.locked, project.pk), steps, _store)


def _store(project: Project, counts: Iterable[tuple[Key, int]]) -> None:
    days: dict[str, set[date]] = defaultdict(set)
    rows = []
    for key, sessions in counts:
        days[key.app_version].add(key.day)
        rows.append(Usage(project=project, sessions=sessions, **key._asdict()))
    unique = ["project", *Key._fields]
    Usage.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=unique, update_fields=["sessions"]
    )
    for release, its_days in days.items():
        posted = Usage.objects.filter(project=project, app_version=release, day__in=its_days)
        posted.filter(sessions=0).delete()
        count_crashes(project.pk, release, its_days)


def follow_crashes(changed_keys: Iterable[tuple[Any, ...]]) -> None:
    """Update the posted counts of the days whose `ReleaseDay` rows have just changed."""
    days: dict[tuple[int, str], set[date]] = defaultdict(set)
    for project_id, release, is_certain, day, *_os in changed_keys:
        if is_certain:
            days[project_id, release].add(day)
    for (project_id, release), its_days in days.items():
        posted = SessionDay.objects.filter(project=project_id, app_version=release, is_posted=True)
        if posted_days := set(posted.filter(day__in=its_days).values_list("day", flat=True)):
            count_crashes(project_id, release, posted_days)


def count_crashes(project_id: int, release: str, days: Collection[date]) -> None:
    """Give each posted count the crashes of its day and OS. The project must be locked.

    A crash ends a session, so a count takes no more crashes than it has sessions.
    """
    posted = Usage.objects.filter(project=project_id, app_version=release, day__in=days)
    rows = list(posted.order_by("build_number"))
    left = _covered_crashes(project_id, release, rows)
    changed = []
    for row in rows:
        crashed = min(left[_day_on_os(row)], row.sessions)
        left[_day_on_os(row)] -= crashed
        if crashed != row.crashed:
            row.crashed = crashed
            changed.append(row)
    Usage.objects.bulk_update(changed, ["crashed"], batch_size=STEP_ROWS)
    session_days.sum_posted(project_id, release, days)


def _day_on_os(row: Usage) -> DayOnOs:
    return DayOnOs(row.day, (row.os_name, row.os_version))


def _covered_crashes(project_id: int, release: str, rows: list[Usage]) -> Counter[DayOnOs]:
    posted: dict[date, set[Os]] = defaultdict(set)
    for day, os in map(_day_on_os, rows):
        posted[day].add(os)
    certain = ReleaseDay.objects.filter(project=project_id, release=release, is_certain=True)
    crashes: Counter[DayOnOs] = Counter()
    for row in certain.filter(day__in=list(posted)):
        if covering := covering_os((row.os_name, row.os_version), posted[row.day]):
            crashes[DayOnOs(row.day, covering)] += row.count
    return crashes
