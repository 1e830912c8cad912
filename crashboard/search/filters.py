"""What each `key:value` of a search selects."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Lower
from django.utils import timezone

from crashboard.accounts.models import User
from crashboard.search import filing_numbers, values
from crashboard.search.values import like
from crashboard.upstream import filings
from crashboard.upstream.models import Filing
from ingest.crash import Kind
from ingest.facts import OS_NAMES
from ingest.formats.fields.architectures import architecture
from ingest.formats.fields.os_spellings import read_version, usual_name, usual_version
from ingest.models import (
    CrashTag,
    Issue,
    IssueBeta,
    IssueFacet,
    IssueOs,
    Project,
    Signature,
    TraceModule,
)

#: How long an issue counts as new after Crashboard first saw it.
NEW_FOR = timedelta(days=7)
# "26.4", "iOS 26.4 beta", "Android unknown", "=iOS 26.4"
_OS_VERSION = re.compile(
    rf"(?P<exactly>=)?(?:(?P<name>{'|'.join(OS_NAMES)}) ?)?(?P<version>.*?)(?P<beta> ?beta)?",
    re.IGNORECASE | re.DOTALL,
)
# "iOS 26.5 beta 4"
_NUMBERED_BETA = re.compile(r"(?P<series>.*beta) ?(?P<number>[0-9]{1,2})", re.IGNORECASE)


class SearchError(ValueError):
    """A query that cannot be run. The message is for the user."""


@dataclass(frozen=True)
class SearchContext:
    project: Project
    user: User | None


def new_since() -> datetime:
    return timezone.now() - NEW_FOR


def _has(model: type[IssueFacet | IssueOs | Filing | Signature], *where: Q, **equal: object) -> Q:
    return Q(Exists(model.objects.filter(*where, issue=OuterRef("pk"), **equal)))


def facet_values(key: str, value: str) -> Q:
    """Select the rows of facets that a filter means."""
    matches = values.device if key == "device" else like
    found = matches("value", value)
    if key == "arch" and (usual := architecture(value)) and not value.endswith("*"):
        found |= Q(value=usual)
    elif key == "os":
        found |= Q(value=usual_name(value))
    return Q(key=key) & found


def _facet(key: str, context: SearchContext, value: str) -> Q:
    # Match among the project's few values first, so that the issues' many rows are read by index.
    meant = context.project.facets.filter(facet_values(key, value)).values("value")
    return Q(pk__in=IssueFacet.objects.filter(key=key, value__in=meant).values("issue"))


def tag_pattern(value: str) -> str:
    """Take a key, "key:value" or the start of either, and return it as `like` reads it."""
    return value if ":" in value or value.endswith("*") else f"{value}:*"


def unsummed_tags(project: Project, pattern: str) -> QuerySet[CrashTag] | None:
    """Return the matching tags that only crashes hold, unless there can be none."""
    sought = pattern.removesuffix("*").lower()
    keys = [f"{key.lower()}:" for key in project.unsummed_tag_keys]
    if not any(key.startswith(sought) or sought.startswith(key) for key in keys):
        return None
    matches = like("tag", pattern) if pattern.endswith("*") else Q(lower=Lower(Value(pattern)))
    return CrashTag.objects.alias(lower=Lower("tag")).filter(matches)


def _tag(context: SearchContext, value: str) -> Q:
    pattern = tag_pattern(value)
    summed = _facet("tag", context, pattern)
    tags = unsummed_tags(context.project, pattern)
    return summed if tags is None else summed | Q(pk__in=tags.values("crash__issue"))


def os_versions(project: Project, value: str) -> QuerySet[IssueOs]:
    """Return the issues' rows for the versions that a value means."""
    rows = _as_typed(project, value)
    respelled = _respelled(value)
    return rows | project.systems.filter(respelled) if respelled else rows


def _respelled(value: str) -> Q:
    """Select what a form would store for a spelling such as "API 34", "14.0" or "26.5 RC"."""
    written = read_version(value)
    if not written:
        return Q()
    found = Q()
    for name in [written.name] if written.name else dict.fromkeys(OS_NAMES.values()):
        found |= Q(os_name=name, os_version=usual_version(name, written.version))
    return found & Q(beta=True) if written.beta else found


def _as_typed(project: Project, value: str) -> QuerySet[IssueOs]:
    match = _OS_VERSION.fullmatch(value)
    assert match  # Every part is optional.
    name, beta = OS_NAMES.get((match["name"] or "").lower(), ""), bool(match["beta"])
    version, is_exact = match["version"], bool(match["exactly"])
    if not name and " " in version:
        name, version = _split_other_os(project, version)
    rows = project.systems.filter(os_version__in=_versions(project, version, is_exact))
    if name or (is_exact and version.lower() == "unknown"):
        rows = rows.filter(os_name=name)
    if beta or is_exact:
        rows = rows.filter(beta=beta)
    return rows


def split_beta_number(value: str) -> tuple[str, int | None]:
    match = _NUMBERED_BETA.fullmatch(value)
    if match:
        return match["series"], int(match["number"])
    written = read_version(value)
    if written and written.beta_number:  # as in "26.5b4"
        return f"{written.name} {written.version} beta".strip(), written.beta_number
    return value, None


def _on_os_version(context: SearchContext, value: str) -> Q:
    series, number = split_beta_number(value)
    rows = os_versions(context.project, series)
    if number is not None:
        same = {name: OuterRef(name) for name in ("issue", "os_name", "os_version")}
        rows = rows.filter(Exists(IssueBeta.objects.filter(beta_number=number, **same)))
    return Q(pk__in=rows.values("issue"))


def _first_on(context: SearchContext, value: str) -> Q:
    series, number = split_beta_number(value)
    if number is not None:
        raise SearchError(f"first_on: counts the betas of a version as one. Search for “{series}”.")
    return Q(pk__in=os_versions(context.project, value).filter(is_first=True).values("issue"))


def _split_other_os(project: Project, label: str) -> tuple[str, str]:
    """Split "HarmonyOS 4.2" into name and version, if the project has seen that OS."""
    for name in project.days.values_list("os_name", flat=True).distinct():
        if name and label.lower().startswith(f"{name.lower()} "):
            return name, label[len(name) + 1 :]
    return "", label


def _versions(project: Project, version: str, is_exact: bool) -> set[str]:
    """List the exact versions that match, so that the issues' rows are read by index."""
    if version.lower() == "unknown":
        return {""}
    if is_exact:
        return {version}
    meant = like("os_version", version) | Q(os_version__startswith=f"{version}.")
    days = project.days.filter(meant) if version else project.days.all()
    return set(days.values_list("os_version", flat=True).distinct())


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
    choices = {state: _has(Filing, state=state) for state in Filing.State.values}
    choices |= {"any": _has(Filing), "none": ~_has(Filing)}
    if value.lower() in choices:
        return choices[value.lower()]
    if filing_numbers.could_be_one(value):
        return filing_numbers.issues(context.project, value)
    raise SearchError(f"upstream: takes {', '.join(choices)} or a number; not “{value}”.")


def _past_fix(context: SearchContext) -> Q:
    filed = context.project.issues.filter(
        pk__in=Filing.objects.exclude(fixed_in_version="").values("issue")
    )
    return Q(pk__in=filings.past_fix_ids(filed.only("project")))


STATES: dict[str, Callable[[SearchContext], Q]] = {
    "open": lambda _: Q(status=Issue.Status.OPEN),
    "resolved": lambda _: Q(status=Issue.Status.RESOLVED),
    "ignored": lambda _: Q(status=Issue.Status.IGNORED),
    "unresolved": lambda _: Q(status=Issue.Status.OPEN),
    "new": lambda _: Q(created_at__gte=new_since()),
    "regressed": lambda _: Q(regressed_at__isnull=False),
    "beta": lambda _: _has(IssueOs, beta=True) & ~_has(IssueOs, ~Q(os_version=""), beta=False),
    "emulator": lambda _: (
        _has(IssueFacet, key="emulator", value="yes")
        & ~_has(IssueFacet, key="emulator", value="no")
    ),
    "assigned": lambda _: Q(assignee__isnull=False),
    "unassigned": lambda _: Q(assignee=None),
    "filed": lambda _: _has(Filing),
    "past-fix": _past_fix,
    "provisional": lambda _: _has(Signature, provisional=True),
}


def _state(context: SearchContext, value: str) -> Q:
    if value.lower() not in STATES:
        raise SearchError(f"is: takes {', '.join(STATES)}; not “{value}”.")
    return STATES[value.lower()](context)


FILTERS: dict[str, Callable[[SearchContext, str], Q]] = {
    "is": _state,
    "os": partial(_facet, "os"),
    "os_version": _on_os_version,
    "first_on": _first_on,
    "app_version": partial(_facet, "app_version"),
    "device": partial(_facet, "device"),
    "arch": partial(_facet, "arch"),
    "tag": _tag,
    "module": _module,
    "library": lambda _, value: values.library("library", value),
    "signal": lambda _, value: values.signal("signal", value),
    "kind": _kind,
    "assignee": _assignee,
    "upstream": _upstream,
}
