"""What a list shows of each issue, gathered in a fixed number of queries."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from math import sqrt

from crashboard.dashboard.presenters import charts, list_window
from crashboard.dashboard.presenters.filing_badges import FilingBadge, filing_badges
from crashboard.search import states
from crashboard.search.window import EVERY_CRASH, Window
from crashboard.stats.os_versions import OsVersion, crashes_by_version
from crashboard.upstream.issue_owners import first_owners
from crashboard.upstream.models import Filing
from crashboard.upstream.owners import Owner
from ingest.counts.install_sketches import Installs
from ingest.counts.installs import of_issues_in_release
from ingest.issues import queries
from ingest.models import Issue, Project


@dataclass
class Row:
    issue: Issue
    owner: Owner | None = None
    #: The bars of its sparkline.
    days: list[int] = field(default_factory=list)
    os_versions: list[OsVersion] = field(default_factory=list)
    filings: list[Filing] = field(default_factory=list)
    emulator_only: bool = False
    #: The filings whose "fixed in" its crashes contradict.
    contradicted: list[Filing] = field(default_factory=list)
    #: Its crashes in the releases and days that the list is about, if it is about some.
    in_window: int | None = None
    #: Its installations in the release that the list is about, if it is about one.
    release_installs: Installs | None = None
    #: Its crashes on the OS version that the list is about, if it is about one.
    on_version: int | None = None
    #: It was first seen on that version, but older ones have it too.
    also_on_older: bool = False

    @property
    def is_new(self) -> bool:
        return self.issue.created_at >= states.new_since()

    @property
    def past_fix(self) -> bool:
        return bool(self.contradicted)

    @property
    def filing_badges(self) -> list[FilingBadge]:
        return filing_badges(filing for filing in self.filings if filing not in self.contradicted)

    @property
    def beta_only(self) -> bool:
        """Whether every known version is a beta. Crashes of an unknown version do not count."""
        known = [each for each in self.os_versions if each.version or each.beta]
        return bool(known) and all(each.beta for each in known)

    @property
    def sparkline(self) -> str:
        return charts.sparkline(self.days)

    @property
    def recent(self) -> int:
        return sum(self.days)

    @property
    def growth(self) -> int:
        """How many more crashes this week has than the last, if that is more than noise."""
        now, before = sum(self.days[-7:]), sum(self.days[-14:-7])
        return now - before if now - before > 2 * sqrt(now + before) else 0

    def should_be_fixed(self, os_version: OsVersion) -> bool:
        """Whether a filing says that this version has the fix."""
        return any(_covers(filing, os_version) for filing in self.filings)

    def predates(self, os_version: OsVersion) -> bool:
        """Whether it also crashes on an older version of that OS."""
        for own in self.os_versions:
            is_older = own.name == os_version.name and own.order < os_version.order
            if is_older and os_version not in (own, own.major):
                return True
        return False

    @property
    def os_version_ranges(self) -> list[str]:
        """Summarise the versions for each OS, as in "Android 13 to 16"."""
        ranges = []
        by_name = sorted((s for s in self.os_versions if s.name or s.version), key=lambda s: s.name)
        for name, os_versions in groupby(by_name, lambda os_version: os_version.name):
            versions = [s.number_label for s in os_versions if s.version]
            few = ", ".join(versions)
            is_short = len(versions) < 2 or (len(versions) < 4 and len(few) < 12)
            span = few if is_short else f"{versions[0]}\N{EN DASH}{versions[-1]}"
            ranges.append(f"{name} {span}".strip())
        return ranges


def with_badges(issues: Iterable[Issue]) -> list[Row]:
    """Return rows with what their badges need."""
    rows = {issue.pk: Row(issue) for issue in issues}
    crashing = crashes_by_version(rows)
    for filing in Filing.objects.filter(issue__in=rows):
        row = rows[filing.issue_id]
        row.filings.append(filing)
        if any(_covers(filing, os_version) for os_version in crashing[filing.issue_id]):
            row.contradicted.append(filing)
    emulated = queries.only_on_emulators(rows)
    for pk, row in rows.items():
        row.os_versions = list(dict.fromkeys(os_version.series for os_version in crashing[pk]))
        row.emulator_only = pk in emulated
    return list(rows.values())


def for_list(ids: list[int], window: Window = EVERY_CRASH) -> list[Row]:
    """Return the rows of these issues, in order, with their badges, owners and sparklines."""
    issues = Issue.objects.select_related("assignee", "project").in_bulk(ids)
    in_order = [issues[pk] for pk in ids if pk in issues]
    rows = {row.issue.pk: row for row in with_badges(in_order)}
    for pk, owner in first_owners(in_order).items():
        rows[pk].owner = owner
    _add_sparklines(rows, window)
    if window and in_order:
        _add_counts(in_order[0].project, rows, window)
    return list(rows.values())


def _add_counts(project: Project, rows: dict[int, Row], window: Window) -> None:
    for pk, crashes in window.crash_counts(rows).items():
        rows[pk].in_window = crashes
    if window.whole_release:
        for pk, installs in of_issues_in_release(project, window.whole_release, rows).items():
            rows[pk].release_installs = installs


def _add_sparklines(rows: dict[int, Row], window: Window) -> None:
    shown = list_window.spark_range(window)
    for row in rows.values():
        row.days = [0] * shown.bars
    for pk, day, crashes in window.crashes_by_day(rows, shown.first, shown.last):
        rows[pk].days[shown.bar_of(day)] += crashes


def _covers(filing: Filing, os: OsVersion) -> bool:
    return filing.covers(os.name, os.version, os.beta, os.beta_number)
