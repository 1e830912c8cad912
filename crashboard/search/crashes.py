"""Which crashes made their issue match a search."""

from collections.abc import Callable, Collection, Iterable
from datetime import UTC, datetime, time
from functools import partial

from django.db.models import Exists, OuterRef, Q, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import Contains

from crashboard.search import (
    app_versions,
    comparisons,
    dates,
    facets,
    free_text_crashes,
    os_versions,
    values,
)
from crashboard.search.context import SearchContext
from crashboard.search.issues import or_groups
from crashboard.search.terms import Term
from crashboard.search.within import Within, of_issues
from crashboard.upstream.models import Filing
from ingest.counts.os_versions import crashes_by_os
from ingest.models import Issue, Project, TraceModule
from ingest.versions import release_of
from symbols.base.batches import grouped

_NO_CRASH = Q(pk__in=[])
_STATES = {
    "beta": Q(environment__beta=True),
    "emulator": Q(environment__emulator=True),
    "provisional": Q(trace__signature__provisional=True),
}


def terms_about_crashes(query: Iterable[Term]) -> list[Term]:
    """Leave out the terms that hold for a whole issue. So does every term that excludes."""
    return [
        term
        for term in query
        if not term.negated
        and (term.key in _FILTERS or not term.key or (term.key == "is" and _is_state(term.value)))
    ]


def matching_crashes(issue: Issue, query: Iterable[Term]) -> tuple[Q, list[Term]]:
    """Return a condition on the issue's crashes, and the terms that went into it."""
    return _matching(Within(issue.project, issue), query)


def matching_in_project(project: Project, query: Iterable[Term]) -> Q:
    """Return one condition for the crashes of all issues that a search found."""
    where, _ = _matching(Within(project), query)
    return where


def _matching(within: Within, query: Iterable[Term]) -> tuple[Q, list[Term]]:
    where, used = Q(), []
    for group in or_groups(terms_about_crashes(query)):
        conditions = [_condition(within, term) for term in comparisons.as_one_range(group)]
        # An empty condition holds for every crash, but Django would leave it out of an OR.
        if all(conditions):
            where &= _any(conditions)
            used += group
    return where, used


def has_summed_tag(tag: str, *, is_whole: bool = True) -> Q:
    tags = Cast("environment__tags", TextField())
    return _any(Q(Contains(tags, text if is_whole else text[:-1])) for text in values.in_json(tag))


def in_releases(project: Project, releases: Collection[str]) -> Q:
    """Select the crashes that belong to one of these releases, or may."""
    if not releases:
        return _NO_CRASH
    stated = project.facets.filter(key="app_version").values_list("value", flat=True)
    spellings = [version for version in stated if release_of(version) in releases]
    ambiguous = app_versions.ambiguous_environments(releases)
    return Q(environment__app_version__in=spellings) | Q(environment__in=ambiguous)


def _condition(within: Within, term: Term) -> Q:
    if term.key == "is":
        return _state(within, term.value.lower())
    if term.key:
        return _FILTERS[term.key](within, term.value)
    return free_text_crashes.condition(within, term)


def _any(conditions: Iterable[Q]) -> Q:
    return Q(_NO_CRASH, *conditions, _connector=Q.OR)


def _module(within: Within, value: str) -> Q:
    modules = TraceModule.objects.filter(values.library("name", value), trace=OuterRef("pk"))
    return within.with_trace(Q(Exists(modules)))


def _facet_values(within: Within, key: str, value: str) -> list[str]:
    rows = within.facets.filter(facets.rows(within.project, key, value))
    return list(rows.values_list("value", flat=True))


def _fact(key: str, column: str, within: Within, value: str) -> Q:
    return Q((f"environment__{column}__in", _facet_values(within, key, value)))


def _device(within: Within, value: str) -> Q:
    return Q(environment__device__in=within.devices.meant_by(value))


def _tag(within: Within, value: str) -> Q:
    pattern = facets.tag_pattern(value)
    is_whole = not pattern.endswith("*")
    # The stored spellings of what was asked for, which may differ from it in case.
    spellings = {
        tag[: len(pattern.removesuffix("*"))] for tag in _facet_values(within, "tag", pattern)
    }
    found = _any(has_summed_tag(spelling, is_whole=is_whole) for spelling in spellings)
    unsummed = facets.unsummed_tags(within.project, pattern)
    return found if unsummed is None else found | Q(pk__in=unsummed.values("crash"))


def _os_version(within: Within, value: str) -> Q:
    value, beta_number = os_versions.split_beta_number(value)
    rows = within.own(os_versions.issue_rows(within.project, value))
    columns = rows.values_list("os_name", "os_version", "beta").distinct()
    found = _any(_on_os(*row) for row in columns)
    return found & Q(environment__beta_number=beta_number) if beta_number else found


def _on_os(name: str, version: str, beta: bool) -> Q:
    return Q(environment__os_name=name, environment__os_version=version, environment__beta=beta)


def _release(within: Within, value: str) -> Q:
    return in_releases(within.project, app_versions.releases(SearchContext(within.project), value))


def _since(within: Within, value: str) -> Q:
    return Q(occurred_at__gte=datetime.combine(dates.first_day(value), time.min, UTC))


def _until(within: Within, value: str) -> Q:
    return Q(occurred_at__lte=datetime.combine(dates.last_day(value), time.max, UTC))


def _is_state(value: str) -> bool:
    return value.lower() in {*_STATES, "past-fix"}


def _state(within: Within, state: str) -> Q:
    return _past_fix(within) if state == "past-fix" else _STATES[state]


def _past_fix(within: Within) -> Q:
    fixes = Filing.objects.filter(issue__project=within.project).exclude(fixed_in_version="")
    by_issue = grouped(within.own(fixes), lambda filing: filing.issue_id)
    found = []
    for issue_id, systems in crashes_by_os(by_issue).items():
        for name, version, beta, number in systems:
            if any(filing.covers(name, version, beta, number) for filing in by_issue[issue_id]):
                on_os = _on_os(name, version, beta) & Q(environment__beta_number=number)
                found.append(on_os if within.issue else on_os & of_issues([issue_id]))
    return _any(found)


_FILTERS: dict[str, Callable[[Within, str], Q]] = {
    "os": partial(_fact, "os", "os_name"),
    "os_version": _os_version,
    "first_on": _os_version,
    "app_version": partial(_fact, "app_version", "app_version"),
    "release": _release,
    "first_release": _release,
    "since": _since,
    "until": _until,
    "device": _device,
    "arch": partial(_fact, "arch", "arch"),
    "tag": _tag,
    "environment": lambda within, value: _tag(within, f"environment:{value}"),
    "module": _module,
    "library": lambda within, value: within.with_trace(values.library("library", value)),
    "signal": lambda within, value: within.with_trace(values.signal("signal", value)),
    "kind": lambda within, value: within.with_trace(Q(kind=value.lower())),
}
