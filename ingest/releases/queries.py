"""Reading the counts of sessions, whether SDKs reported them or a team posted them."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Sum, Value
from django.db.models.lookups import Exact, GreaterThanOrEqual

from ingest.models import Project, SessionCount, SessionDay, Usage

#: An SDK that reports less than one in so many of the posted sessions is only being tried out.
TRIAL_RATIO = 10
#: The roll-up lacks these.
_DETAILS = {"os_version", "environment"}
_FAULTS = ("crashed", "abnormal", "unhandled")


@dataclass(frozen=True, slots=True)
class SessionTotals:
    #: All of them, with the three kinds below, of which a session is at most one.
    sessions: int = 0
    crashed: int = 0
    abnormal: int = 0
    unhandled: int = 0
    #: How many of the sessions come from posted counts, and not from an SDK.
    posted: int = 0

    @property
    def crash_free(self) -> float | None:
        return 1 - self.crashed / self.sessions if self.sessions else None

    def __add__(self, other: "SessionTotals") -> "SessionTotals":
        return SessionTotals(
            self.sessions + other.sessions,
            self.crashed + other.crashed,
            self.abnormal + other.abnormal,
            self.unhandled + other.unhandled,
            self.posted + other.posted,
        )


Totals = dict[tuple[Any, ...], SessionTotals]


def session_totals(project: Project, by: tuple[str, ...], **filters: Any) -> Totals:
    """Sum a project's sessions by some fields of `SessionCount`, or all together under `()`.

    `session_totals(project, ("os_name", "os_version"), app_version="2.1", day__gte=monday)`

    It is fastest without `os_version` and `environment`. Posted counts have no environment.
    """
    reported, posted = _sources(project, {name.partition("__")[0] for name in (*by, *filters)})
    totals: Totals = {}
    for key, sums in _sums(reported, filters, by, ("sessions", *_FAULTS)):
        totals[key] = SessionTotals(*sums)
    for key, (sessions, crashed) in _sums(posted, filters, by, ("sessions", "crashed")):
        more = SessionTotals(sessions, crashed, posted=sessions)
        totals[key] = totals[key] + more if key in totals else more
    return dict(sorted(totals.items()))


def _sources(project: Project, fields: set[str]) -> tuple[QuerySet[Any], QuerySet[Any]]:
    """Return the SDKs' rows and the posted ones, such that no session is in both."""
    counters = SessionCount.objects.filter(project=project, sessions__gt=0)
    usage = Usage.objects.filter(project=project)
    reported: QuerySet[Any] = counters if fields & _DETAILS else _days(project, is_posted=False)
    if not (last_posted := usage.values_list("day", flat=True).order_by("-day").first()):
        return reported, usage.none()
    posted: QuerySet[Any] = _days(project, is_posted=True)
    if fields & _DETAILS:
        posted = usage.annotate(environment=Value(""))
    if not (first_reported := counters.values_list("day", flat=True).order_by("day").first()):
        return reported.none(), posted
    # A team that moved to an SDK has few days with both, and the others need no check.
    with_both = Q(day__range=(first_reported, last_posted))
    return (
        reported.exclude(with_both, _is_overruled(reported, is_posted=False)),
        posted.exclude(with_both, _is_overruled(posted, is_posted=True)),
    )


def _days(project: Project, *, is_posted: bool) -> QuerySet[SessionDay]:
    return SessionDay.objects.filter(project=project, is_posted=is_posted)


def _is_overruled(rows: QuerySet[Any], *, is_posted: bool) -> Exists:
    """Where both sources cover a release's day on an OS, keep the SDK's, unless it is on trial."""
    same_day = SessionDay.objects.filter(
        project=OuterRef("project"), app_version=OuterRef("app_version"), day=OuterRef("day")
    )
    os_name = OuterRef("os_name")
    overlaps = Q(os_name=os_name) | Q(os_name="") | Exact(Value(""), os_name)
    rivals = same_day.filter(overlaps, is_posted=not is_posted)
    if is_posted:
        weight = F("sessions") * TRIAL_RATIO
        winners = rivals.filter(GreaterThanOrEqual(weight, OuterRef("sessions")))
    else:
        winners = rivals.filter(sessions__gt=OuterRef("sessions") * TRIAL_RATIO)
    if rows.model is SessionDay:
        return Exists(winners)
    own_day = same_day.filter(is_posted=is_posted, os_name=os_name)
    return Exists(own_day.filter(Exists(winners)))


def _sums(
    rows: QuerySet[Any], filters: dict[str, Any], by: tuple[str, ...], columns: tuple[str, ...]
) -> list[tuple[tuple[Any, ...], list[int]]]:
    if rows.query.is_empty():  # Building the query takes longer than running most.
        return []
    sums: list[Any] = [Sum(column) for column in columns]
    # With the project among the groups, `by` may be empty.
    grouped = rows.filter(**filters).values_list("project", *by).annotate(*sums)
    return [(tuple(row[: len(by)]), row[len(by) :]) for _project, *row in grouped]
