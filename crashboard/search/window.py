"""The releases and days that a search is about, and how many crashes each issue has in them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from django.db.models import Exists, Expression, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from crashboard.search import app_versions, comparisons, dates
from crashboard.search.context import SearchContext, SearchError
from crashboard.search.terms import Term
from ingest.models import (
    InstallCount,
    Issue,
    IssueDay,
    IssueRelease,
    IssueReleaseDay,
    ProjectRelease,
    Tally,
)


@dataclass(frozen=True)
class Window:
    """It is false if it leaves no crash out."""

    #: Oldest first. None is any release, or none at all.
    releases: list[str] | None = None
    since: date | None = None
    until: date | None = None
    #: Those of its releases that are one of several candidates for some crash.
    uncertain_releases: Collection[str] = ()

    def __bool__(self) -> bool:
        return self.releases is not None or self.has_dates

    @property
    def has_dates(self) -> bool:
        return bool(self.since or self.until)

    @property
    def whole_release(self) -> str | None:
        """Its only release, if it has all days of it. Only then are installations known."""
        if self.releases and len(self.releases) == 1 and not self.has_dates:
            return self.releases[0]
        return None

    def has_crashes(self) -> Q:
        """Select the issues that have, or may have, a crash in it."""
        return Q(Exists(self._rollup().filter(issue=OuterRef("pk")))) if self else Q()

    def crash_count(self) -> Expression:
        """Count an issue's crashes in it."""
        first, *others = [_sum_for_issue(rows, to_issue) for rows, to_issue in self._sources()]
        return sum(others, start=first)

    def crash_counts(self, issue_ids: Collection[int]) -> dict[int, int]:
        return dict(Issue.objects.filter(pk__in=issue_ids).values_list("pk", self.crash_count()))

    def crashes_by_day(
        self, issue_ids: Collection[int], first: date, last: date
    ) -> Iterable[tuple[int, date, int]]:
        """Yield an issue's id, a day and crashes to add to that day."""
        for rows, to_issue in replace(self, since=first, until=last)._sources():
            own = rows.filter(**{f"{to_issue}__in": issue_ids})
            yield from own.values_list(to_issue, "day").annotate(Sum("count"))

    def _sources(self) -> list[tuple[QuerySet[Any], str]]:
        """Return rows that together count each crash once, with the path to their issue."""
        if len(self.uncertain_releases) < 2:
            return [(self._rollup(), "issue")]
        # The roll-ups count an ambiguous crash for each candidate. The ledger has it once.
        environments = app_versions.ambiguous_environments(self.uncertain_releases)
        ambiguous = Tally.objects.filter(self._days(), environment__in=environments)
        certain = self._rollup().filter(is_certain=True)
        # By way of the trace, the ledger's key alone turns the other rows away.
        return [(certain, "issue"), (ambiguous, "trace__signature__issue")]

    def _rollup(self) -> QuerySet[Any]:
        if self.releases is None:
            return IssueDay.objects.filter(self._days())
        if self.has_dates:
            return IssueReleaseDay.objects.filter(self._days(), release__in=self.releases)
        return IssueRelease.objects.filter(release__in=self.releases)

    def _days(self) -> Q:
        return Q(day__range=(self.since or date.min, self.until or date.max))


EVERY_CRASH = Window()


def is_about_window(term: Term) -> bool:
    """A term that excludes holds for a whole issue: it has no such crash."""
    return term.key in {"release", "since", "until"} and not term.negated


def window_of(context: SearchContext, query: Iterable[Term]) -> Window:
    """Several values for one filter mean either, as elsewhere, so the widest range holds."""
    of_releases, first_days, last_days = [], [], []
    for term in query:
        if term.key == "since":
            first_days.append(dates.first_day(term.value))
        elif term.key == "until":
            last_days.append(dates.last_day(term.value))
        else:
            of_releases.append(term)
    since, until = min(first_days, default=None), max(last_days, default=None)
    if since and until and since > until:
        raise SearchError(f"since: is {since}, which is after until: {until}. Swap them.")
    if not of_releases:
        return Window(None, since, until)
    releases = _releases(context, of_releases)
    rows = ProjectRelease.objects.filter(project=context.project, is_certain=False)
    uncertain = set(rows.values_list("release", flat=True)).intersection(releases)
    return Window(releases, since, until, uncertain)


def _releases(context: SearchContext, alternatives: list[Term]) -> list[str]:
    meant: set[str] = set()
    for term in comparisons.as_one_range(alternatives):
        meant.update(app_versions.releases(context, term.value))
    return [release.version for release in context.releases if release.version in meant]


def installs_in(release: str) -> Expression:
    """For sorting. An installation with both certain and ambiguous crashes counts twice."""
    return _sum_for_issue(
        InstallCount.objects.filter(project=OuterRef("project"), release=release, day=None)
    )


def _sum_for_issue(rows: QuerySet[Any], to_issue: str = "issue") -> Expression:
    own = rows.filter(**{to_issue: OuterRef("pk")}).values(to_issue)
    return Coalesce(Subquery(own.annotate(total=Sum("count")).values("total")), 0)
