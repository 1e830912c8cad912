"""The filter `is:`."""

from collections.abc import Callable
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from crashboard.search.context import SearchContext, SearchError
from crashboard.upstream import filings
from crashboard.upstream.models import Filing
from ingest.models import Issue, IssueFacet, IssueOs, Signature

#: How long an issue counts as new after Crashboard first saw it.
NEW_FOR = timedelta(days=7)


def new_since() -> datetime:
    return timezone.now() - NEW_FOR


def has(model: type[IssueFacet | IssueOs | Filing | Signature], *where: Q, **equal: object) -> Q:
    return Q(Exists(model.objects.filter(*where, issue=OuterRef("pk"), **equal)))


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
    "beta": lambda _: has(IssueOs, beta=True) & ~has(IssueOs, ~Q(os_version=""), beta=False),
    "emulator": lambda _: (
        has(IssueFacet, key="emulator", value="yes") & ~has(IssueFacet, key="emulator", value="no")
    ),
    "assigned": lambda _: Q(assignee__isnull=False),
    "unassigned": lambda _: Q(assignee=None),
    "filed": lambda _: has(Filing),
    "past-fix": _past_fix,
    "provisional": lambda _: has(Signature, provisional=True),
}


def issues(context: SearchContext, value: str) -> Q:
    if value.lower() not in STATES:
        raise SearchError(f"is: takes {', '.join(STATES)}; not “{value}”.")
    return STATES[value.lower()](context)
