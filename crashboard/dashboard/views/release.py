"""One release beside another: the verdict, its evidence, and what differs."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.dashboard.presenters import issue_changes, os_rates
from crashboard.dashboard.presenters.line_charts import LineChart
from crashboard.dashboard.presenters.palette import ReleasePalette
from crashboard.dashboard.presenters.release_charts import ReleaseCharts
from crashboard.dashboard.presenters.verdict_panel import verdict_panel
from crashboard.releases.baseline import previous
from crashboard.releases.comparison import compare_issues
from crashboard.releases.report import find_version
from crashboard.releases.summary import Summary, of_versions
from crashboard.releases.verdict import judge
from crashboard.search.terms import Term
from ingest.facts import MAX_LENGTH
from ingest.models import Project
from ingest.releases import libraries
from ingest.releases.order import Release, older_than, releases_of
from symbols.base.text import storable

#: How many issues a group lists at first, and with `?issues=more`.
FEW_ISSUES, MORE_ISSUES = 5, 100
#: The menu offers so many releases on either side. Others are typed.
NEIGHBOURS = 6


@require_safe
@never_cache
@requires(Scope.READ)
def release_page(request: HttpRequest, slug: str, version: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    releases = releases_of(project)
    name = find_version(project, releases, version)
    if not name:
        raise Http404
    chosen, complaint = _chosen(request, project, releases, name)
    against = chosen or previous(project, name, releases)
    context = {
        "project": project,
        "complaint": complaint,
        **_menu(releases, name),
        **_figures(request, project, releases, [name, against] if against else [name]),
        **_comparison(request, project, releases, name, against),
        **os_rates.table(project, name, against),
    }
    return render(request, "releases/release.html", context)


def _chosen(
    request: HttpRequest, project: Project, releases: list[Release], version: str
) -> tuple[str | None, str]:
    """Return the release that `?against=` names, or else what is wrong with it."""
    asked = storable(request.GET.get("against", "")).strip()[:MAX_LENGTH]
    if not asked:
        return None, ""
    chosen = find_version(project, releases, asked)
    if chosen == version:
        return None, "A release cannot be compared with itself."
    return chosen, "" if chosen else f"This project has no release “{asked}”."


def _menu(releases: list[Release], version: str) -> dict[str, Any]:
    others = [release for release in releases if release.version != version]
    place = len(older_than(releases, version))
    nearest = others[max(place - NEIGHBOURS, 0) : place + NEIGHBOURS]
    return {"choices": nearest[::-1], "has_more_choices": len(others) > len(nearest)}


def _figures(
    request: HttpRequest, project: Project, releases: list[Release], versions: list[str]
) -> dict[str, Any]:
    """The first of the versions is the page's own."""
    rows = of_versions(project, versions, releases)
    palette = ReleasePalette(release.version for release in releases)
    charts = ReleaseCharts(project, versions[::-1], palette, request.GET.dict(), rows[0])
    return {
        "release": rows[0],
        "rows": [(row, palette.css(row.version)) for row in rows],
        "has_sessions": any(row.sessions.sessions for row in rows),
        "has_installs": any(row.installs for row in rows),
        "charts": charts,
        "panels": _panels(charts, rows[0]),
    }


def _panels(charts: ReleaseCharts, release: Summary) -> list[LineChart]:
    if release.sessions.sessions:
        panels = [charts.adoption(), charts.crash_free(), charts.crashes()]
    else:
        panels = [charts.crash_shares(), charts.crashes()]
    return [*panels, charts.installs()] if release.installs else panels


def _comparison(
    request: HttpRequest,
    project: Project,
    releases: list[Release],
    version: str,
    against: str | None,
) -> dict[str, Any]:
    shows_more = request.GET.get("issues") == "more"
    limit = MORE_ISSUES if shows_more else FEW_ISSUES
    issues = compare_issues(project, version, against, limit, releases)
    sections = issue_changes.sections(issues, version, against)
    return {
        "against": against,
        "panel": verdict_panel(judge(project, version, against), against),
        "sections": sections,
        "changed_sections": [section for section in sections if section.group.total],
        "by_share": issues.by_share,
        "shows_more": shows_more,
        "in_release": Term("release", version),
        "libraries": libraries.compare(project, version, against) if against else None,
    }
