"""Which crashes of an issue made it match a search."""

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
    free_text,
    os_versions,
    values,
)
from crashboard.search.context import SearchContext
from crashboard.search.devices import Devices
from crashboard.search.issues import or_groups
from crashboard.search.terms import Term
from ingest.counts.os_versions import crashes_by_os
from ingest.grouping.text.messages import masked
from ingest.models import Issue, Project, Trace, TraceModule
from ingest.versions import release_of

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
    where, used = Q(), []
    for group in or_groups(terms_about_crashes(query)):
        conditions = [_condition(issue, term) for term in comparisons.as_one_range(group)]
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


def _condition(issue: Issue, term: Term) -> Q:
    if term.key == "is":
        return _state(issue, term.value.lower())
    return _FILTERS[term.key](issue, term.value) if term.key else _text(issue, term)


def _any(conditions: Iterable[Q]) -> Q:
    return Q(_NO_CRASH, *conditions, _connector=Q.OR)


def _text(issue: Issue, term: Term) -> Q:
    names = _devices(issue).with_words(term.value)
    on_device = Q(environment__device__in=names)
    holding_it = free_text.traces(term)
    trace = Trace.objects.filter(holding_it, signature__issue=issue).first()
    if not trace:
        # Otherwise it was found by its title, its id or a filing.
        return on_device if names else Q()
    if _is_value_in_message(trace, term.value):
        return Q(details__message__icontains=term.value) | on_device
    in_stack = _with_trace(issue, holding_it)
    return in_stack and in_stack | on_device


def _is_value_in_message(trace: Trace, text: str) -> bool:
    """Crashes with one stack may differ in the numbers, paths and addresses of their messages."""
    message, text = (trace.resolved.message or "").lower(), text.lower()
    is_only_there = trace.search_text.count(text) <= message.count(text)
    return text in message and is_only_there and text not in masked(message)


def _with_trace(issue: Issue, where: Q) -> Q:
    traces = Trace.objects.filter(signature__issue=issue)
    if not traces.exclude(where).exists():
        return Q()
    return Q(trace__in=traces.filter(where).values("pk"))


def _module(issue: Issue, value: str) -> Q:
    modules = TraceModule.objects.filter(values.library("name", value), trace=OuterRef("pk"))
    return _with_trace(issue, Q(Exists(modules)))


def _facet_values(issue: Issue, key: str, value: str) -> list[str]:
    rows = issue.facets.filter(facets.rows(issue.project, key, value))
    return list(rows.values_list("value", flat=True))


def _fact(key: str, column: str, issue: Issue, value: str) -> Q:
    return Q((f"environment__{column}__in", _facet_values(issue, key, value)))


def _devices(issue: Issue) -> Devices:
    return Devices(issue.project_id, issue.facets.all())


def _device(issue: Issue, value: str) -> Q:
    return Q(environment__device__in=_devices(issue).meant_by(value))


def _tag(issue: Issue, value: str) -> Q:
    pattern = facets.tag_pattern(value)
    is_whole = not pattern.endswith("*")
    # The stored spellings of what was asked for, which may differ from it in case.
    spellings = {
        tag[: len(pattern.removesuffix("*"))] for tag in _facet_values(issue, "tag", pattern)
    }
    found = _any(has_summed_tag(spelling, is_whole=is_whole) for spelling in spellings)
    unsummed = facets.unsummed_tags(issue.project, pattern)
    return found if unsummed is None else found | Q(pk__in=unsummed.values("crash"))


def _os_version(issue: Issue, value: str) -> Q:
    value, beta_number = os_versions.split_beta_number(value)
    rows = os_versions.issue_rows(issue.project, value).filter(issue=issue)
    columns = rows.values_list("os_name", "os_version", "beta")
    found = _any(_on_os(*row) for row in columns)
    return found & Q(environment__beta_number=beta_number) if beta_number else found


def _on_os(name: str, version: str, beta: bool) -> Q:
    return Q(environment__os_name=name, environment__os_version=version, environment__beta=beta)


def _release(issue: Issue, value: str) -> Q:
    return in_releases(issue.project, app_versions.releases(SearchContext(issue.project), value))


def _since(issue: Issue, value: str) -> Q:
    return Q(occurred_at__gte=datetime.combine(dates.first_day(value), time.min, UTC))


def _until(issue: Issue, value: str) -> Q:
    return Q(occurred_at__lte=datetime.combine(dates.last_day(value), time.max, UTC))


def _is_state(value: str) -> bool:
    return value.lower() in {*_STATES, "past-fix"}


def _state(issue: Issue, state: str) -> Q:
    return _past_fix(issue) if state == "past-fix" else _STATES[state]


def _past_fix(issue: Issue) -> Q:
    filings = list(issue.filings.all())
    return _any(
        _on_os(name, version, beta) & Q(environment__beta_number=number)
        for name, version, beta, number in crashes_by_os([issue.pk]).get(issue.pk, {})
        if any(filing.covers(name, version, beta, number) for filing in filings)
    )


_FILTERS: dict[str, Callable[[Issue, str], Q]] = {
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
    "environment": lambda issue, value: _tag(issue, f"environment:{value}"),
    "module": _module,
    "library": lambda issue, value: _with_trace(issue, values.library("library", value)),
    "signal": lambda issue, value: _with_trace(issue, values.signal("signal", value)),
    "kind": lambda issue, value: _with_trace(issue, Q(kind=value.lower())),
}
