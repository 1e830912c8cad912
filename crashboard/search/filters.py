"""What each `key:value` of a search selects."""

from collections.abc import Callable
from functools import partial

from django.db.models import Exists, OuterRef, Q

from crashboard.search import app_versions, facets, filing_numbers, os_versions, states, values
from crashboard.search.context import SearchContext, SearchError
from crashboard.search.states import has
from crashboard.search.terms import Term
from crashboard.search.values import like
from crashboard.search.window import window_of
from crashboard.upstream.models import Filing
from ingest.crash import Kind
from ingest.models import TraceModule
from ingest.releases.first_seen import first_seen_in


def _in_window(key: str, context: SearchContext, value: str) -> Q:
    return window_of(context, [Term(key, value)]).has_crashes()


def _first_release(context: SearchContext, value: str) -> Q:
    meant = app_versions.releases(context, value)
    return Q(pk__in=first_seen_in(context.project, meant, context.releases))


def _module(context: SearchContext, value: str) -> Q:
    modules = TraceModule.objects.filter(trace__signature__issue=OuterRef("pk"))
    return Q(Exists(modules.filter(values.library("name", value))))


def _kind(context: SearchContext, value: str) -> Q:
    if value.lower() not in list(Kind):
        raise SearchError(f"kind: takes {', '.join(Kind)}; not “{value}”.")
    return Q(kind=value.lower())


def _assignee(context: SearchContext, value: str) -> Q:
    if value.lower() == "none":
        return Q(assignee=None)
    if value.lower() != "me":
        return like("assignee__username", value)
    if not context.user:
        raise SearchError("assignee:me needs a signed-in user. Give a user name instead.")
    return Q(assignee=context.user)


def _upstream(context: SearchContext, value: str) -> Q:
    choices = {state: has(Filing, state=state) for state in Filing.State.values}
    choices |= {"any": has(Filing), "none": ~has(Filing)}
    if value.lower() in choices:
        return choices[value.lower()]
    if filing_numbers.could_be_one(value):
        return filing_numbers.issues(context.project, value)
    raise SearchError(f"upstream: takes {', '.join(choices)} or a number; not “{value}”.")


FILTERS: dict[str, Callable[[SearchContext, str], Q]] = {
    "is": states.issues,
    "os": partial(facets.issues, "os"),
    "os_version": os_versions.crashes_on,
    "first_on": os_versions.first_on,
    "app_version": partial(facets.issues, "app_version"),
    "release": partial(_in_window, "release"),
    "first_release": _first_release,
    "since": partial(_in_window, "since"),
    "until": partial(_in_window, "until"),
    "device": facets.on_device,
    "arch": partial(facets.issues, "arch"),
    "tag": facets.tagged,
    "environment": facets.in_environment,
    "module": _module,
    "library": lambda _, value: values.library("library", value),
    "signal": lambda _, value: values.signal("signal", value),
    "kind": _kind,
    "assignee": _assignee,
    "upstream": _upstream,
}
