"""The issues that make a release differ from another. docs/releases.md has the method."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime, time

from django.db.models import Exists, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from crashboard.releases.exposure import Exposure
from crashboard.releases.shifts import ShiftFinder
from ingest.counts import installs
from ingest.facts import label_includes
from ingest.models import Activity, InstallCount, Issue, IssueRelease, Project
from ingest.releases.order import Release, releases_of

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
    project: Project,
    version: str,
    against: str | None,
    limit: int = LIMIT,
    releases: list[Release] | None = None,
) -> Comparison:
    """With no `against`, issues are only new or regressed. Pass `releases_of` if at hand."""
    if against == version:
        against = None
    new = _most_affected_first(_new(project, version, against, releases or releases_of(project)))
    regressed = _in_order(version, _regressed_ids(project, version).difference(new))
    if against is None:
        changes = _changes(project, version, None, [*new[:limit], *regressed[:limit]], {})
        return Comparison(_group(new, changes, limit), _group(regressed, changes, limit))

    exposure = Exposure(project, version, against)
    finder = ShiftFinder(project, version, against, exposure)
    rises, falls = finder.rises(besides=set(new)), finder.falls()
    worse = _in_order(version, rises.ratios.keys() - regressed)
    fallen = _in_order(against, falls.ratios.keys() - regressed)
    better, gone = _split_by_presence(fallen, version)

    listed = new[:limit] + regressed[:limit] + worse[:limit] + better[:limit] + gone[:limit]
    ratios = {pk: rises.ratios[pk] for pk in worse} | {pk: falls.ratios[pk] for pk in better}
    changes = _changes(project, version, against, listed, ratios)
    return Comparison(
        new=_group(new, changes, limit),
        regressed=_group(regressed, changes, limit),
        worse=_group(worse, changes, limit, rises.is_complete),
        better=_group(better, changes, limit, falls.is_complete),
        gone=_group(gone, changes, limit, falls.is_complete),
        by_share=exposure.by_share,
    )


def _split_by_presence(ids: list[int], release: str) -> tuple[list[int], list[int]]:
    """Return the issues that may have crashes in a release, and those that have none."""
    rows = IssueRelease.objects.filter(issue__in=ids, release=release)
    present = set(rows.values_list("issue", flat=True))
    return [pk for pk in ids if pk in present], [pk for pk in ids if pk not in present]


def _certain(release: str, issues: QuerySet[Issue]) -> QuerySet[IssueRelease]:
    """Start from the issues, which are few. With the project, SQLite would scan the release."""
    return IssueRelease.objects.filter(issue__in=issues, release=release, is_certain=True)


def _new(
    project: Project, version: str, against: str | None, releases: list[Release]
) -> QuerySet[IssueRelease]:
    """It is in no older release, not even possibly, and did not crash before this one came out."""
    older = [against] if against else []
    for release in releases:
        if release.version == version:
            came_out = datetime.combine(release.first_day, time(), UTC)
            known = IssueRelease.objects.filter(issue=OuterRef("issue"), release__in=older)
            recent = project.issues.filter(first_seen__gte=came_out)
            return _certain(version, recent).exclude(Exists(known))
        older.append(release.version)
    return IssueRelease.objects.none()


def _regressed_ids(project: Project, version: str) -> set[int]:
    """Return the resolved issues that a crash in this release reopened."""
    activities = Activity.objects.filter(kind=Activity.Kind.REGRESSED, issue__project=project)
    regressions = activities.values_list("issue", "issue__merged_into", "text")
    ids: set[int] = set()
    merged: set[int] = set()
    for issue_id, merged_into, text in regressions:
        if label_includes(text, version):
            (merged if merged_into else ids).add(issue_id)
    while merged:
        rows = Issue.objects.filter(pk__in=merged).values_list("pk", "merged_into")
        ids |= {issue_id for issue_id, merged_into in rows if not merged_into}
        merged = {merged_into for _, merged_into in rows if merged_into}
    return ids


def _group(
    ids: list[int], changes: dict[int, IssueChange], limit: int, is_complete: bool = True
) -> Group:
    return Group([changes[pk] for pk in ids[:limit] if pk in changes], len(ids), is_complete)


def _changes(
    project: Project,
    version: str,
    against: str | None,
    ids: list[int],
    ratios: dict[int, float | None],
) -> dict[int, IssueChange]:
    """Load the issues of all groups at once, with their counts in both releases."""
    ours, theirs = _counts(project, version, ids), _counts(project, against, ids)
    issues = Issue.objects.select_related("project").in_bulk(ids)
    return {
        pk: IssueChange(issue, *ours[pk], *theirs[pk], ratios.get(pk))
        for pk, issue in issues.items()
    }


def _counts(
    project: Project, release: str | None, ids: Collection[int]
) -> dict[int, tuple[int, int | None]]:
    """Return each issue's crashes and installations."""
    if release is None:
        return dict.fromkeys(ids, (0, None))
    rows = IssueRelease.objects.filter(issue__in=ids, release=release, is_certain=True)
    crashes = dict(rows.values_list("issue", "count"))
    known = installs.of_issues_in_release(project, release, ids, certain_only=True)
    return {pk: (crashes.get(pk, 0), known[pk].count if pk in known else None) for pk in ids}


def _in_order(release: str, ids: Collection[int]) -> list[int]:
    """Order those of some issues that have certain crashes in a release."""
    return _most_affected_first(_certain(release, Issue.objects.filter(pk__in=ids))) if ids else []


def _most_affected_first(rows: QuerySet[IssueRelease]) -> list[int]:
    """Order by installations, where a crash that names none counts as one."""
    identified = InstallCount.objects.filter(
        project=OuterRef("project"),
        release=OuterRef("release"),
        issue=OuterRef("issue"),
        day=None,
        is_certain=True,
    )
    repeats = Subquery(identified.values(repeats=F("crashes") - F("count")))
    in_order = rows.order_by((F("count") - Coalesce(repeats, 0)).desc(), "-count", "issue")
    return list(in_order.values_list("issue", flat=True))
