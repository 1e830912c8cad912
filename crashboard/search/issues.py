"""Finding issues. The list and the API take the same queries: see docs/dashboard.md."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from django.db.models import F, Q, QuerySet

from crashboard.accounts.models import User
from crashboard.search import comparisons, free_text, functions, terms
from crashboard.search.context import SearchContext, SearchError
from crashboard.search.filters import FILTERS
from crashboard.search.terms import Term
from crashboard.search.window import Window, installs_in, is_about_window, window_of
from ingest.models import Issue, Project
from symbols.base.text import storable

MAX_LENGTH = 1000
MAX_TERMS = 30
#: With its template arguments, one function may be longer than any other search.
MAX_PASTED_LENGTH = 10_000
_ORDERS = {
    "recent": ("-last_seen", "-pk"),
    "count": ("-count", "-pk"),
    "installs": (F("installs").desc(nulls_last=True), "-count", "-pk"),
    "new": ("-created_at", "-pk"),
    "growing": ("-growth", "-last_seen", "-pk"),
}
SORTS = tuple(_ORDERS)


@dataclass(frozen=True)
class Results:
    issues: QuerySet[Issue]
    #: The crashes that are counted.
    window: Window

    def sorted_by(self, sort: str) -> QuerySet[Issue]:
        sort = sort or SORTS[0]
        if sort not in SORTS:
            raise SearchError(f"sort takes {', '.join(SORTS)}.")
        if sort == "count" and self.window:
            return self.issues.order_by(self.window.crash_count().desc(), "-pk")
        if sort == "installs" and self.window.whole_release:
            installs = installs_in(self.window.whole_release)
            return self.issues.order_by(installs.desc(), self.window.crash_count().desc(), "-pk")
        return self.issues.order_by(*_ORDERS[sort])


def parse_query(query: str) -> list[Term]:
    # Reports bring in text that no upload field would take, and the menus search for that too.
    if storable(query) != query:
        raise SearchError("The search holds a control character.")
    found = list(islice(terms.parse(query[:MAX_PASTED_LENGTH], FILTERS), MAX_TERMS + 1))
    length = len(query)
    if length > MAX_LENGTH or sum(len(term.words) for term in found) > MAX_TERMS:
        pasted, found = found, [_shortened(term) for term in found]
        length -= sum(
            len(old.value) - len(new.value) for old, new in zip(pasted, found, strict=True)
        )
    if length > MAX_LENGTH or len(query) > MAX_PASTED_LENGTH:
        raise SearchError(f"A search is at most {MAX_LENGTH} characters long.")
    if len(found) > MAX_TERMS:
        raise SearchError(f"A search takes at most {MAX_TERMS} terms. Put quotes around a phrase.")
    if empty := next((term for term in found if not term.value), None):
        raise SearchError(f"{empty.key}: needs a value right after the colon.")
    return found


def _shortened(term: Term) -> Term:
    """Put a function's short name in its place."""
    is_function = term.is_function or (not term.key and "(" in term.value)
    names = functions.stored_names(term.value) if is_function else []
    return Term("", names[0], term.negated) if names else term


def search(project: Project, query: list[Term], user: User | None = None) -> Results:
    """Combine the terms with AND, except that several values for one filter are joined by OR."""
    context = SearchContext(project, user)
    # One and the same crash must be in the releases and on the days.
    window = window_of(context, filter(is_about_window, query))
    conditions = [window.has_crashes()]
    for group in or_groups(term for term in query if not is_about_window(term)):
        either = Q()
        for term in comparisons.as_one_range(group):
            condition = _condition(context, term)
            either |= ~condition if term.negated else condition
        conditions.append(either)
    # The related manager hands every issue its project, which `short_id` needs.
    return Results(project.issues.live().filter(*conditions), window)


def _condition(context: SearchContext, term: Term) -> Q:
    if term.key:
        return FILTERS[term.key](context, term.value)
    return free_text.issues(context, term)


def status_of(term: Term) -> str | None:
    """Return the status that a term asks for, if it asks for one."""
    value = term.value.lower().replace("unresolved", "open")
    is_status = term.key == "is" and not term.negated and value in Issue.Status.values
    return value if is_status else None


def or_groups(query: Iterable[Term]) -> list[list[Term]]:
    groups = defaultdict(list)
    for term in query:
        groups[_or_group(term)].append(term)
    return list(groups.values())


def _or_group(term: Term) -> object:
    """Return what the terms that are joined by OR have in common."""
    if status_of(term):
        return "status"
    if term.negated or term.key in {"", "is"}:
        return term
    if term.key == "environment":
        return "tag", term.key
    return term.key, term.value.partition(":")[0].lower() if term.key == "tag" else ""
