"""Finding spikes among the issues that crashed, recording each once, and noting its end."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.utils import timezone

from crashboard.alerts.announce import Alert
from crashboard.alerts.models import Event
from crashboard.alerts.triggers import rises
from crashboard.alerts.triggers.models import Spike
from crashboard.alerts.triggers.rises import Rise
from crashboard.alerts.triggers.timeline import ProjectTimelines
from ingest.models import Activity, Issue, Project
from symbols.base.batches import chunked


def find(project: Project, issue_ids: Iterable[int], now: datetime) -> dict[Issue, Rise]:
    timelines = ProjectTimelines(project)
    spiking = _spiking(project)
    found = {}
    for ids in chunked(pk for pk in issue_ids if pk not in spiking):
        issues = Issue.objects.live().filter(pk__in=ids, count__gte=rises.MIN_INSTALLS)
        calm_since = dict(Spike.objects.filter(issue__in=ids).values_list("issue", "calm_since"))
        for issue in issues.exclude(status=Issue.Status.IGNORED):
            if rise := rises.find_rise(timelines.of(issue), now, calm_since.get(issue.pk)):
                found[issue] = rise
    return found


def record(project: Project, found: dict[Issue, Rise], began_at: datetime) -> list[Alert]:
    """Put spikes into the issues' histories and the digests. The project must be locked."""
    if not found:
        return []
    spiking = _spiking(project)  # Another worker may have found them too.
    alerts = []
    for issue, rise in found.items():
        if issue.pk in spiking:
            continue
        spike = Spike(
            issue=issue,
            began_at=began_at,
            minutes=rise.minutes,
            crashes=rise.crashes,
            expected=rise.expected,
        )
        spike.save()
        serial = next(project.take_serials())
        issue.activities.create(kind=Activity.Kind.SPIKE, text=str(rise), serial=serial)
        alerts.append(_alert(spike))
    return alerts


def note_calm() -> None:
    now = timezone.now()
    lasting = Spike.objects.filter(calm_since=None, began_at__lte=now - rises.CALM_PERIOD)
    for spike in lasting.select_related("issue__project"):
        timeline = ProjectTimelines(spike.issue.project).of(spike.issue.survivor())
        if rises.has_calmed(timeline, spike.rise, spike.began_at, now):
            lasting.filter(pk=spike.pk).update(calm_since=now - rises.CALM_PERIOD)


def copy_to_part(home: Issue, part: Issue, **_: Any) -> None:
    """The crashes that regrouping splits off a spike have alerted already."""
    if spike := Spike.objects.filter(issue=home).first():
        spike.issue = part
        spike.save()


def _spiking(project: Project) -> set[int]:
    """Return the ids of the issues that are in a spike, or have taken in one that is."""
    lasting = Spike.objects.filter(calm_since=None, issue__project=project)
    return {spike.issue.survivor().pk for spike in lasting.select_related("issue")}


def _alert(spike: Spike) -> Alert:
    expected = round(spike.expected, 2)
    return Alert(
        Event.SPIKE,
        spike.issue,
        note=f"{spike.rise}.",
        data={"spike": {"crashes": spike.crashes, "minutes": spike.minutes, "expected": expected}},
        happened_at=spike.began_at,
    )
