"""Reading a release's sessions, and what is known about the crash loops among them."""

from datetime import date

from django.db.models import Sum

from crashboard.releases.rates import TRAITS, Cell
from ingest.counts import installs
from ingest.counts.install_sketches import Installs
from ingest.models import Project, ProjectRelease, ReleaseDay, SessionCount
from ingest.releases.coverage import Os, covering_os
from ingest.releases.queries import session_totals
from symbols.base.batches import grouped


def cells_of(project: Project, version: str) -> list[Cell]:
    cells = _sessions(project, version)
    if not cells:
        return []
    reports = installs.of_release_days_by_os(project, version)
    uncertain = _uncertain_crashes(project, version)
    for day, its_cells in grouped(cells, lambda cell: cell.day).items():
        if day in reports:
            _take_repeats_by_os(its_cells, reports[day])
        if day in uncertain:
            _share_out(uncertain[day], [cell for cell in its_cells if cell.is_posted])
    return cells


def reports_of(project: Project, version: str) -> int:
    rows = ProjectRelease.objects.filter(project=project, release=version, is_certain=True)
    return sum(rows.values_list("count", flat=True))


def crashes_in_no_rate(project: Project, days: set[date]) -> int:
    """Count the project's crashes of some days that no session accounts for."""
    crashes = project.days.filter(day__in=days).aggregate(all=Sum("count", default=0))["all"]
    totals = session_totals(project, (), day__in=days)
    return max(int(crashes) - sum(each.crashed for each in totals.values()), 0)


def _take_repeats_by_os(cells: list[Cell], reports: dict[Os, Installs]) -> None:
    """A loop on one OS says nothing of the crashes on another."""
    by_os = grouped(cells, lambda cell: (cell.os_name, cell.os_version))
    covered = grouped(reports, lambda os: covering_os(os, by_os))
    # An SDK's sessions may spell their OS otherwise than its reports. Posted ones are matched.
    unmatched = []
    for os, its_cells in by_os.items():
        if os not in covered:
            unmatched += [cell for cell in its_cells if not cell.is_posted]
    for covering, systems in covered.items():
        its_reports = Installs.sum_of([reports[os] for os in systems])
        _take_repeats_from_reports(by_os[covering] if covering else unmatched, its_reports)


def _take_repeats_from_reports(cells: list[Cell], reports: Installs) -> None:
    """Where a day's sessions do not name their installations, go by its crash reports."""
    crashes = sum(cell.crashes for cell in cells)
    if not crashes or any(cell.identified for cell in cells):
        return
    # There may be more reports than crashed sessions: a hang, for one, need not end a session.
    most = max(crashes, reports.crashes)
    for cell in cells:
        cell.identified = cell.crashes * reports.crashes / most
        cell.repeated = cell.crashes * reports.same_day_repeats / most
        error = reports.install_days * reports.relative_error
        cell.counting_variance = cell.crashes / crashes * error**2


def _sessions(project: Project, version: str) -> list[Cell]:
    cells = []
    rows = session_totals(project, ("day", *TRAITS), app_version=version)
    repeats = _repeats(project, version)
    for key, totals in rows.items():
        day, environment, os_name, os_version = key
        cell = Cell(
            day,
            totals.sessions,
            totals.crashed,
            is_posted=bool(totals.posted),
            environment=environment,
            os_name=os_name,
            os_version=os_version,
        )
        if key in repeats and not cell.is_posted:
            cell.identified, cell.repeated = repeats[key]
        cells.append(cell)
    return cells


def _repeats(project: Project, version: str) -> dict[tuple[object, ...], tuple[int, int]]:
    counters = SessionCount.objects.filter(project=project, app_version=version, identified__gt=0)
    rows = counters.values_list("day", *TRAITS, "identified", "repeated")
    return {tuple(key): (identified, repeated) for *key, identified, repeated in rows}


def _uncertain_crashes(project: Project, version: str) -> dict[date, int]:
    rows = ReleaseDay.objects.filter(project=project, release=version, is_certain=False)
    return dict(rows.values_list("day").annotate(Sum("count")))


def _share_out(uncertain: int, posted: list[Cell]) -> None:
    """Posted sessions get their crashes from reports. An SDK's sessions know their release."""
    sessions = sum(cell.sessions for cell in posted)
    for cell in posted:
        cell.uncertain = uncertain * cell.sessions / sessions
