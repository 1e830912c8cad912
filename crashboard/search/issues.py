"""Finding issues. The list and the API take the same queries: see docs/dashboard.md."""

from collections import defaultdict
from itertools import islice

from django.db.models import F, Q, QuerySet

from crashboard.accounts.models import User
from crashboard.search import free_text, functions, terms
from crashboard.search.filters import FILTERS, SearchContext, SearchError
from crashboard.search.terms import Term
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


def find_issues(
    project: Project, query: str, sort: str = "", user: User | None = None
) -> QuerySet[Issue]:
    """Return the live issues that match, of every status and date unless the query narrows it."""
    return sort_issues(matching_issues(project, parse_query(query), user), sort)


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


def matching_issues(
    project: Project, query: list[Term], user: User | None = None
) -> QuerySet[Issue]:
    """Combine the terms with AND, except that several values for one filter are joined by OR."""
    context = SearchContext(project, user)
    conditions: dict[object, Q] = defaultdict(Q)
    for term in query:
        condition = _condition(context, term)
        conditions[or_group(term)] |= ~condition if term.negated else condition
    # The related manager hands every issue its project, which `short_id` needs.
    return project.issues.live().filter(*conditions.values())


def _condition(context: SearchContext, term: Term) -> Q:
    if term.key:
        return FILTERS[term.key](context, term.value)
    return free_text.issues(context.project, term)


def sort_issues(issues: QuerySet[Issue], sort: str) -> QuerySet[Issue]:
    sort = sort or SORTS[0]
    if sort not in SORTS:
        raise SearchError(f"sort takes {', '.join(SORTS)}.")
    return issues.order_by(*_ORDERS[sort])


def status_of(term: Term) -> str | None:
    """Return the status that a term asks for, if it asks for one."""
    value = term.value.lower().replace("unresolved", "open")
    is_status = term.key == "is" and not term.negated and value in Issue.Status.values
    return value if is_status else None


def or_group(term: Term) -> object:
    """Return what the terms that are joined by OR have in common."""
    if status_of(term):
        return "status"
    if term.negated or term.key in {"", "is"}:
        return term
    return term.key, term.value.partition(":")[0].lower() if term.key == "tag" else ""
