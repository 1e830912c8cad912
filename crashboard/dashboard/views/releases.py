"""The list of a project's releases."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.dashboard.presenters.palette import ReleasePalette
from crashboard.dashboard.presenters.release_charts import ReleaseCharts
from crashboard.dashboard.presenters.verdict_panel import verdict_panel
from crashboard.releases.baseline import previous
from crashboard.releases.summary import Summary, summaries
from crashboard.releases.verdict import judge
from ingest.models import Project
from ingest.releases.order import Release, releases_of
from ingest.versions import is_comparable

PAGE_SIZE = 25
#: The charts show the most used of a page's releases, and then the newest.
MOST_USED, MAX_LINES = 3, 6
#: A release with a smaller share of the sessions, such as a debug build, is not being rolled out.
MIN_ADOPTION = 0.001


@require_safe
@never_cache
@requires(Scope.READ)
def release_list(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    releases = releases_of(project)
    if not releases:
        crashes = project.days.aggregate(crashes=Sum("count"))["crashes"]
        return render(request, "releases/none.html", {"project": project, "crashes": crashes})

    page = Paginator(releases[::-1], PAGE_SIZE).get_page(request.GET.get("page"))
    rows = summaries(project, list(page))
    palette = ReleasePalette(release.version for release in releases)
    charts = ReleaseCharts(project, _charted(rows), palette, request.GET.dict())
    has_sessions = any(row.sessions.sessions for row in rows)
    if has_sessions:
        panels = [charts.adoption(), charts.crash_free()]
    else:
        panels = [charts.crash_shares(), charts.crashes()]
    context = {
        "project": project,
        "page": page,
        "rows": [(row, palette.css(row.version)) for row in rows],
        "has_sessions": has_sessions,
        "has_installs": any(row.installs for row in rows),
        "charts": charts,
        "panels": panels,
        "latest": _latest(project, releases, rows) if page.number == 1 else None,
    }
    return render(request, "releases/list.html", context)


def _charted(rows: list[Summary]) -> list[str]:
    """Return the versions to draw, oldest first."""
    by_use = sorted(rows, key=lambda row: (row.adoption or 0, row.crashes), reverse=True)
    ranked = dict.fromkeys(row.version for row in (*by_use[:MOST_USED], *rows))
    chosen = list(ranked)[:MAX_LINES]
    return [row.version for row in reversed(rows) if row.version in chosen]


def _latest(
    project: Project, releases: list[Release], rows: list[Summary]
) -> dict[str, Any] | None:
    """Judge the newest release that people use."""
    # A word sorts after every number, so a "nightly" would be the newest for ever.
    numbered = [row for row in rows if is_comparable(row.version)]
    is_mostly_numbered = sum(row.adoption or 0 for row in numbered) > 0.5
    for row in numbered if is_mostly_numbered else rows:
        if (row.adoption or 0) >= MIN_ADOPTION:
            against = previous(project, row.version, releases)
            verdict = judge(project, row.version, against)
            return {"version": row.version, "panel": verdict_panel(verdict, against)}
    return None
