"""The project's crashes by OS version, and what each version broke."""

from datetime import timedelta
from typing import Any

from django.db.models import Count, Q, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.dashboard import crash_selection
from crashboard.dashboard.presenters import issue_rows, trend_panel
from crashboard.dashboard.presenters.palette import Palette
from crashboard.dashboard.presenters.trend_csv import csv_response
from crashboard.dashboard.presenters.trend_panel import TrendPanel, range_covering
from crashboard.releases import summary
from crashboard.search.terms import Term
from crashboard.stats import trends
from crashboard.stats.os_versions import OsVersion
from crashboard.stats.project_versions import Version, newest, project_versions
from ingest.models import Project

MAX_ISSUES = 10
USUAL_DAYS = 90
_OS = ("os_name", "os_version", "beta")


@require_safe
@never_cache
@requires(Scope.READ)
def os_versions(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    context: dict[str, Any] = {"project": project}
    if versions := project_versions(project):
        palette = Palette(version.os for version in versions)
        chosen = _chosen(request, versions)
        introduced = _introduced(project)
        panel = _trend_panel(request, project, versions, palette)
        context |= {
            "trend": panel,
            "os_rates": summary.by_os_since(project, panel.chart.trend.days[0]),
            "versions": [(v, palette.css(v.os), introduced.get(v.os)) for v in versions],
            "chosen": chosen,
            "first_on": Term("first_on", chosen.search_value),
            "seen_on": Term("os_version", chosen.search_value),
            "crash_filter": f"?{chosen.params}",
        }
        if selection := crash_selection.of_project(project, request.GET):
            context |= crash_selection.table(project, selection)
        else:
            context |= _issues_on(project, chosen)
    return render(request, "dashboard/os_versions.html", context)


@require_safe
@requires(Scope.READ)
def trend_csv(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    trend = _trend_panel(request, project, project_versions(project), Palette([])).chart.trend
    return csv_response(trend, f"{slug}-os-versions")


def _chosen(request: HttpRequest, versions: list[Version]) -> OsVersion:
    """Return the version that was asked for, or else the newest."""
    asked = OsVersion.from_params(request.GET.dict())
    if asked and any(asked in (version.os, version.os.major) for version in versions):
        return asked
    return newest(versions)


def _trend_panel(
    request: HttpRequest, project: Project, versions: list[Version], palette: Palette
) -> TrendPanel:
    """By default, go back three months at most, or as far as the crash that came in last."""
    first_day = min((version.first_day for version in versions), default=trends.today())
    usual_day = max(first_day, trends.today() - timedelta(USUAL_DAYS - 1))
    latest = project.crashes.order_by("-received_at").values_list("occurred_at", flat=True).first()
    return trend_panel.for_project(
        request.GET.dict(),
        project,
        palette,
        default_days=range_covering(min(usual_day, latest.date() if latest else usual_day)),
        total=sum(version.crashes for version in versions),
    )


def _introduced(project: Project) -> dict[OsVersion, int]:
    """Count the issues whose first crash was on each version."""
    firsts = project.systems.filter(is_first=True).values_list(*_OS).annotate(issues=Count("*"))
    return {OsVersion(name, number, beta): issues for name, number, beta, issues in firsts}


def _issues_on(project: Project, os_version: OsVersion) -> dict[str, Any]:
    """Split the issues that crash on a version into those first seen on it, and the rest."""
    first, first_count = _largest(project, os_version, is_first=True)
    known, known_count = _largest(project, os_version, is_first=False)
    listed = issue_rows.for_list([*first, *known])
    for row in listed:
        pk = row.issue.pk
        row.on_version = first.get(pk) or known[pk]
        row.also_on_older = pk in first and bool(os_version.version) and row.predates(os_version)
    return {
        "first_rows": [row for row in listed if row.issue.pk in first],
        "first_count": first_count,
        "known_rows": [row for row in listed if row.issue.pk not in first],
        "known_count": known_count,
    }


def _largest(
    project: Project, os_version: OsVersion, *, is_first: bool
) -> tuple[dict[int, int], int]:
    """Return the crashes on a version by issue, most first, and how many such issues there are."""
    on_it = project.systems.filter(os_version.matches()).values_list("issue")
    sums = on_it.annotate(crashes=Sum("count")).alias(
        firsts=Count("issue", filter=Q(is_first=True))
    )
    wanted = sums.filter(firsts__gt=0) if is_first else sums.filter(firsts=0)
    return dict(wanted.order_by("-crashes", "issue")[:MAX_ISSUES]), wanted.count()
