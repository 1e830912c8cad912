"""One release beside another: the verdict, its evidence, and what differs."""

from typing import Any, NamedTuple

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.dashboard.presenters import issue_changes
from crashboard.dashboard.presenters.line_charts import LineChart
from crashboard.dashboard.presenters.palette import ReleasePalette
from crashboard.dashboard.presenters.release_charts import ReleaseCharts
from crashboard.dashboard.presenters.verdict_panel import verdict_panel
from crashboard.releases.comparison import compare_issues
from crashboard.releases.summary import Summary, by_os_of, previous, summaries
from crashboard.releases.verdict import judge
from crashboard.search.terms import Term
from ingest.facts import MAX_LENGTH
from ingest.models import Project
from ingest.releases import libraries
from ingest.releases.order import Release, find_release, releases_of
from ingest.releases.queries import SessionTotals
from symbols.base.text import storable

#: How many issues a group lists at first, and with `?issues=more`.
FEW_ISSUES, MORE_ISSUES = 5, 100
#: The menu offers so many releases on either side. Others are typed.
NEIGHBOURS = 6


class OsRow(NamedTuple):
    label: str
    sessions: SessionTotals
    #: Those of the release that it is compared with.
    against: SessionTotals | None


@require_safe
@never_cache
@requires(Scope.READ)
def release_page(request: HttpRequest, slug: str, version: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    releases = releases_of(project)
    release = find_release(releases, version)
    if not release:
        raise Http404
    chosen, complaint = _chosen(request, release, releases)
    against = chosen or _previous(project, release, releases)
    context = {
        "project": project,
        "complaint": complaint,
        "choices": _neighbours(release, releases),
        "release_count": len(releases),
        **_figures(request, project, releases, release, against),
        **_comparison(request, project, release.version, against.version if against else None),
    }
    return render(request, "releases/release.html", context)


def _chosen(
    request: HttpRequest, release: Release, releases: list[Release]
) -> tuple[Release | None, str]:
    """Return the release that `?against=` names, or else what is wrong with it."""
    asked = storable(request.GET.get("against", "")).strip()[:MAX_LENGTH]
    if not asked:
        return None, ""
    chosen = find_release(releases, asked)
    if chosen == release:
        return None, "A release cannot be compared with itself."
    return chosen, "" if chosen else f"This project has no release “{asked}”."


def _previous(project: Project, release: Release, releases: list[Release]) -> Release | None:
    version = previous(project, release.version, releases)
    return next((each for each in releases if each.version == version), None)


def _neighbours(release: Release, releases: list[Release]) -> list[Release]:
    index = releases.index(release)
    near = releases[max(index - NEIGHBOURS, 0) : index + NEIGHBOURS + 1]
    return [each for each in reversed(near) if each != release]


def _figures(
    request: HttpRequest,
    project: Project,
    releases: list[Release],
    release: Release,
    against: Release | None,
) -> dict[str, Any]:
    rows = summaries(project, [release, against] if against else [release])
    versions = [row.version for row in rows]
    palette = ReleasePalette(each.version for each in releases)
    charts = ReleaseCharts(project, versions[::-1], palette, request.GET.dict(), release)
    return {
        "release": rows[0],
        "rows": [(row, palette.css(row.version)) for row in rows],
        "has_sessions": any(row.sessions.sessions for row in rows),
        "os_rows": _os_rows(project, versions),
        "charts": charts,
        "panels": _panels(charts, rows[0]),
    }


def _panels(charts: ReleaseCharts, release: Summary) -> list[LineChart]:
    panels = [charts.crash_shares()]
    if release.sessions.sessions:
        panels = [charts.adoption(), charts.crash_free()]
    panels.append(charts.crashes())
    if release.installs:
        panels.append(charts.installs())
    return panels


def _os_rows(project: Project, versions: list[str]) -> list[OsRow]:
    """List the OS versions of the first release."""
    own, *others = by_os_of(project, versions).values()
    theirs = {(row.os_name, row.os_version): row.sessions for rows in others for row in rows}
    return [
        OsRow(f"{name} {number}".strip(), sessions, theirs.get((name, number)))
        for name, number, sessions in own
    ]


def _comparison(
    request: HttpRequest, project: Project, version: str, against: str | None
) -> dict[str, Any]:
    shows_more = request.GET.get("issues") == "more"
    issues = compare_issues(project, version, against, MORE_ISSUES if shows_more else FEW_ISSUES)
    return {
        "against": against,
        "panel": verdict_panel(judge(project, version, against), against),
        "sections": issue_changes.sections(issues, version, against),
        "by_share": issues.by_share,
        "shows_more": shows_more,
        "in_release": Term("release", version),
        "libraries": libraries.compare(project, version, against) if against else None,
    }
