"""How much an app is being used right now, from samples of its daily session counters."""

from datetime import datetime

from django.db.models import QuerySet, Sum
from django.utils import timezone

from crashboard.alerts.triggers.models import SessionSample
from crashboard.alerts.triggers.rises import DAY, EARLIER_DAYS, WINDOWS, Period
from ingest.models import Project, SessionDay
from ingest.releases.queries import session_totals

#: The longest window, and its lead-up.
KEEP_SAMPLES = 2 * WINDOWS[-1]
#: A day with this many times the sessions of any before it has had a surge.
SURGE = 2


def take_samples() -> None:
    """Note the counters of each project whose SDKs have reported a session since the last time."""
    now = timezone.now()
    counted = SessionDay.objects.filter(is_posted=False, day__gte=now.date() - DAY)
    for project in Project.objects.filter(pk__in=counted.values("project")):
        latest = _latest(project, now)
        sample = _read_counters(project, latest, now)
        if not latest or sample.total != latest.total:
            sample.save()
            _delete_old_samples(project, now)


def growth(project: Project, period: Period) -> float | None:
    """Compare the sessions of a period that ends now with the usual. None means unknown."""
    return _growth_over_lead_up(project, period) or _growth_over_earlier_days(project, period)


def _growth_over_lead_up(project: Project, period: Period) -> float | None:
    lead_up = period.lead_up()
    first, middle = _latest(project, lead_up.start), _latest(project, lead_up.end)
    if not first or not middle or middle.total <= first.total:
        return None
    last = _read_counters(project, _latest(project, period.end), period.end)
    usual = (middle.total - first.total) * (period.length / lead_up.length)
    return max(1, (last.total - middle.total) / usual)


def _growth_over_earlier_days(project: Project, period: Period) -> float | None:
    """A daily count does not say when its surge came, so all of it may be in this period."""
    today = period.end.date()
    totals = session_totals(project, ("day",), day__range=(today - EARLIER_DAYS * DAY, today))
    by_day = {day: total.sessions for (day,), total in totals.items() if total.sessions}
    earlier = [count for day, count in by_day.items() if day < period.start.date()]
    if today not in by_day or not earlier:
        return None
    busiest = max(earlier)
    latest = max(by_day[today], by_day.get(period.start.date(), 0))
    if latest < SURGE * busiest:
        return 1
    return 1 + (latest - busiest) / (busiest * (period.length / DAY))


def _read_counters(project: Project, latest: SessionSample | None, now: datetime) -> SessionSample:
    """Return an unsaved sample that follows on from the latest one."""
    since = latest.taken_at.date() if latest else now.date()
    days = SessionDay.objects.filter(project=project, is_posted=False, day__gte=since)
    by_day = dict(days.values_list("day").annotate(Sum("sessions")))
    total = latest.total + sum(by_day.values()) - latest.of_the_day if latest else 0
    of_the_day = sum(count for day, count in by_day.items() if day >= now.date())
    return SessionSample(project=project, taken_at=now, of_the_day=of_the_day, total=total)


def _latest(project: Project, moment: datetime) -> SessionSample | None:
    return _samples(project).filter(taken_at__lte=moment).order_by("-taken_at").first()


def _delete_old_samples(project: Project, now: datetime) -> None:
    if oldest_needed := _latest(project, now - KEEP_SAMPLES):
        _samples(project).filter(taken_at__lt=oldest_needed.taken_at).delete()


def _samples(project: Project) -> QuerySet[SessionSample]:
    return SessionSample.objects.filter(project=project)
