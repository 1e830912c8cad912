"""The issues that make a release differ from another. docs/releases.md has the method."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime, time

from django.db.models import Exists, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from crashboard.releases.exposure import Exposure
from crashboard.releases.shifts import ShiftFinder, Shifts
from ingest.counts import installs
from ingest.models import Activity, InstallCount, Issue, IssueRelease, Project
from ingest.releases.order import releases_of
from ingest.versions import release_of

#: The issues listed in each group.
LIMIT = 20


@dataclass(frozen=True, slots=True)
class IssueChange:
    """An issue's certain crashes in both releases. Installations are None where none is named."""

    issue: Issue
    crashes: int
    installs: int | None
    against_crashes: int
    against_installs: int | None
    #: If it is worse or better: its rate or share over that in the other release, if it has one.
    ratio: float | None = None


@dataclass(frozen=True, slots=True)
class Group:
    #: The first few, by installations affected.
    changes: list[IssueChange] = field(default_factory=list)
    total: int = 0
    #: If not, there may be more than `total`.
    is_complete: bool = True


@dataclass(frozen=True, slots=True)
class Comparison:
    """No issue is in two groups."""

    new: Group = field(default_factory=Group)
    regressed: Group = field(default_factory=Group)
    worse: Group = field(default_factory=Group)
    better: Group = field(default_factory=Group)
    gone: Group = field(default_factory=Group)
    #: There are no sessions to go by, so `worse`, `better` and `gone` compare shares of crashes.
    by_share: bool = False


def compare_issues(
    project: Project, version: str, against: str | None, limit: int = LIMIT
) -> Comparison:
    """With nothing to compare against, there are only new and regressed issues."""
    if against == version:
        against = None
    lists = _Lists(project, version, against, limit)
    new = _new(project, version, against)
    regressed = _certain(project, version).filter(issue__in=_regressed_ids(project, version))
    regressed = regressed.exclude(Exists(new.filter(issue=OuterRef("issue"))))
    if against is None:
        return Comparison(lists.group(new), lists.group(regressed))

    exposure = Exposure(project, version, against)
    finder = ShiftFinder(project, version, against, exposure)
    regressed_ids = set(regressed.values_list("issue", flat=True))
    rises, falls = finder.rises(besides=new), finder.falls()
    worse = _certain(project, version).filter(issue__in=rises.ratios.keys() - regressed_ids)
    fallen = _certain(project, against).filter(issue__in=falls.ratios.keys() - regressed_ids)
    remains = Exists(IssueRelease.objects.filter(issue=OuterRef("issue"), release=version))
    return Comparison(
        new=lists.group(new),
        regressed=lists.group(regressed),
        worse=lists.group(worse, rises),
        better=lists.group(fallen.filter(remains), falls),
        gone=lists.group(fallen.exclude(remains), Shifts({}, falls.is_complete)),
        by_share=exposure.by_share,
    )


def _certain(project: Project, release: str) -> QuerySet[IssueRelease]:
    return IssueRelease.objects.filter(
        project=project, release=release, is_certain=True, issue__is_deleted=False
    )


def _new(project: Project, version: str, against: str | None) -> QuerySet[IssueRelease]:
    """It is in no older release, not even possibly, and did not crash before this one came out."""
    older = [against] if against else []
    for release in releases_of(project):
        if release.version == version:
            came_out = datetime.combine(release.first_day, time(), UTC)
            known = IssueRelease.objects.filter(issue=OuterRef("issue"), release__in=older)
            recent = _certain(project, version).filter(issue__first_seen__gte=came_out)
            return recent.exclude(Exists(known))
        older.append(release.version)
    return IssueRelease.objects.none()


def _regressed_ids(project: Project, version: str) -> set[int]:
    """Return the resolved issues that a crash in this release reopened."""
    activities = Activity.objects.filter(kind=Activity.Kind.REGRESSED, issue__project=project)
    ids, merged = set(), set()
    for issue_id, merged_into, text in activities.values_list(
        "issue", "issue__merged_into", "text"
    ):
        if release_of(text) == version:
            (merged if merged_into else ids).add(issue_id)
    while merged:
        rows = Issue.objects.filter(pk__in=merged).values_list("pk", "merged_into")
        ids |= {issue_id for issue_id, merged_into in rows if not merged_into}
        merged = {merged_into for _, merged_into in rows if merged_into}
    return ids


@dataclass(frozen=True)
class _Lists:
    """Ranks the issues of a group, and adds their counts in both releases."""

    project: Project
    version: str
    against: str | None
    limit: int

    def group(self, rows: QuerySet[IssueRelease], shifts: Shifts | None = None) -> Group:
        shifts = shifts or Shifts({})
        ids = list(_ranked(rows).values_list("issue", flat=True)[: self.limit])
        total = len(ids) if len(ids) < self.limit else rows.count()
        issues = Issue.objects.select_related("project").in_bulk(ids)
        ours, theirs = self._counts(self.version, ids), self._counts(self.against, ids)
        changes = [
            IssueChange(issues[pk], *ours[pk], *theirs[pk], shifts.ratios.get(pk))
            for pk in ids
            if pk in issues
        ]
        return Group(changes, total, shifts.is_complete)

    def _counts(
        self, release: str | None, ids: Collection[int]
    ) -> dict[int, tuple[int, int | None]]:
        """Return each issue's crashes and installations."""
        if release is None:
            return dict.fromkeys(ids, (0, None))
        rows = IssueRelease.objects.filter(issue__in=ids, release=release, is_certain=True)
        crashes = dict(rows.values_list("issue", "count"))
        known = installs.of_issues_in_release(self.project, release, ids, certain_only=True)
        return {pk: (crashes.get(pk, 0), known[pk].count if pk in known else None) for pk in ids}


def _ranked(rows: QuerySet[IssueRelease]) -> QuerySet[IssueRelease]:
    """Order by installations, where a crash that names none counts as one."""
    identified = InstallCount.objects.filter(
        project=OuterRef("project"),
        release=OuterRef("release"),
        issue=OuterRef("issue"),
        day=None,
        is_certain=True,
    )
    repeats = Subquery(identified.values(repeats=F("crashes") - F("count")))
    return rows.order_by((F("count") - Coalesce(repeats, 0)).desc(), "-count", "issue")
