from collections import Counter
from collections.abc import Collection
from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from crashboard.accounts.access import requires, signed_in
from crashboard.accounts.models import Scope
from crashboard.dashboard.forms.triage import assignees
from crashboard.dashboard.presenters import issue_rows, list_menus, list_window
from crashboard.search import hints, terms
from crashboard.search.context import SearchError
from crashboard.search.crashes import terms_about_crashes
from crashboard.search.issues import SORTS, parse_query, search, status_of
from crashboard.web import links
from ingest.counts import installs
from ingest.models import Issue, Project
from symbols.base.text import storable

PAGE_SIZE = 25
DEFAULT_QUERY = "is:open"

#: How many issues match in each status, and the ids of those in the statuses asked for.
Found = tuple[Counter[str], Paginator[int]]


@require_safe
@never_cache
@requires(Scope.READ)
def issue_list(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    if not project.issues.live().exists():
        return _first_steps(request, project)
    query, sort = query_and_sort(request)
    has_installs = installs.are_known(project)
    sorts = {name: name.title() for name in SORTS if name != "installs" or has_installs}
    context = {
        "project": project,
        "query": query,
        "sort": sort,
        "sorts": sorts,
        "has_installs": has_installs,
    }
    try:
        results = _results(request, project, query, sort)
    except SearchError as error:
        results = {"error": str(error), "query": storable(query)}
    return render(request, "dashboard/issue_list.html", context | results)


def query_and_sort(request: HttpRequest) -> tuple[str, str]:
    sort = request.GET["sort"] if request.GET.get("sort") in SORTS else SORTS[0]
    return request.GET.get("q", DEFAULT_QUERY).strip(), sort


def _results(request: HttpRequest, project: Project, query: str, sort: str) -> dict[str, Any]:
    user = signed_in(request)
    asked = parse_query(query)
    statuses = set(filter(None, map(status_of, asked)))
    rest = [term for term in asked if not status_of(term)]
    results = search(project, rest, user)
    issues = results.sorted_by(sort)
    counts, ids = (_in_one_pass if rest else _by_index)(issues, statuses or Issue.Status.values)
    page = ids.get_page(request.GET.get("page"))
    about_crashes = terms.join(terms_about_crashes(asked))
    return {
        "page": page,
        "crash_filter": f"?{urlencode({'q': about_crashes})}" if about_crashes else "",
        "hints": [] if counts.total() else hints.mistyped_filters(asked),
        "device_hint": None if counts.total() else hints.device_filter(project, asked),
        "rows": issue_rows.for_list(list(page), results.window),
        "window": results.window,
        "counted": list_window.described(results.window),
        "spark_range": list_window.spark_range(results.window),
        "by_release": list_window.by_release(asked),
        "tabs": list_menus.tabs(asked, counts),
        "menus": list_menus.menus(project, asked),
        "narrowed_by": terms.join(rest),
        "in_any_status": counts.total(),
        "assignees": assignees(),
    }


def _in_one_pass(issues: QuerySet[Issue], statuses: Collection[str]) -> Found:
    """Count and list from the same rows, so that a slow search runs once."""
    found = issues.values_list("pk", "status")
    ids = [pk for pk, status in found if status in statuses]
    return Counter(status for _, status in found), Paginator(ids, PAGE_SIZE)


def _by_index(issues: QuerySet[Issue], statuses: Collection[str]) -> Found:
    """With nothing to search for, read no more issues than the page shows."""
    tabs = {status: Count("status", filter=Q(status=status)) for status in Issue.Status.values}
    counts = Counter(issues.aggregate(**tabs))
    ids = Paginator(issues.filter(status__in=statuses).values_list("pk", flat=True), PAGE_SIZE)
    ids.count = sum(counts[status] for status in statuses)
    return counts, ids


def _first_steps(request: HttpRequest, project: Project) -> HttpResponse:
    url = links.absolute("home") + f"api/v1/projects/{project.slug}/uploads/"
    curl = f'curl -H "Authorization: Bearer $TOKEN" \\\n  --data-binary @crash.txt \\\n  {url}'
    context = {"project": project, "curl": curl, "has_uploads": project.uploads.exists()}
    return render(request, "dashboard/first_steps.html", context)
