"""A release's crash-free rate on each OS version, beside that of another release."""

from typing import Any, NamedTuple

from crashboard.releases.summary import by_os_of
from ingest.models import Project
from ingest.releases.queries import SessionTotals

#: A rate from fewer sessions is marked.
FEW_SESSIONS = 100


class OsRate(NamedTuple):
    label: str
    sessions: SessionTotals
    against: SessionTotals | None

    @property
    def is_thin(self) -> bool:
        return any(each.sessions < FEW_SESSIONS for each in (self.sessions, self.against) if each)


def table(project: Project, version: str, against: str | None) -> dict[str, Any]:
    by_release = by_os_of(project, [version, against] if against else [version])
    theirs = {(name, number): totals for name, number, totals in by_release.get(against or "", ())}
    rows = [
        OsRate(f"{name} {number}".strip(), totals, theirs.get((name, number)))
        for name, number, totals in by_release[version]
    ]
    return {
        "os_rows": rows,
        "has_thin_rates": any(row.is_thin for row in rows),
        "few_sessions": FEW_SESSIONS,
    }
