"""Reading the session counters."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Sum

from ingest.models import Project, SessionCount


@dataclass(frozen=True, slots=True)
class SessionTotals:
    #: All of them, with the three kinds below, of which a session is at most one.
    sessions: int = 0
    crashed: int = 0
    abnormal: int = 0
    unhandled: int = 0

    @property
    def crash_free(self) -> float | None:
        return 1 - self.crashed / self.sessions if self.sessions else None


def session_totals(
    project: Project, by: tuple[str, ...], **filters: Any
) -> dict[tuple[Any, ...], SessionTotals]:
    """Sum a project's sessions by some fields of `SessionCount`, or all together under `()`.

    `session_totals(project, ("os_name", "os_version"), app_version="2.1", day__gte=monday)`
    """
    counters = SessionCount.objects.filter(project=project, sessions__gt=0, **filters)
    sums = Sum("sessions"), Sum("crashed"), Sum("abnormal"), Sum("unhandled")
    totals = {}
    for _, *row in counters.values_list("project", *by).annotate(*sums).order_by("project", *by):
        totals[tuple(row[: len(by)])] = SessionTotals(*row[len(by) :])
    return totals
