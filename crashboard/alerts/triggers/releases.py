"""Announcing a release that turns worse than the one before it, once."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Q, Sum
from django.utils import timezone

from crashboard.alerts.announce import Alert, announce
from crashboard.alerts.models import Channel, Event
from crashboard.alerts.triggers.models import ReleaseWatch, WorseRelease
from crashboard.releases.baseline import previous
from crashboard.releases.rates import Outcome
from crashboard.releases.verdict import judge
from crashboard.web import links
from ingest.models import Project, ReleaseDay, SessionDay
from ingest.releases.order import Release, releases_of

#: So many of the newest releases in use are judged.
MAX_RELEASES = 5


def note_channel(instance: Channel, **_: Any) -> None:
    if Event.RELEASE_WORSE in instance.events:
        # Not left to the next check, which would take a release that turns worse first for history.
        transaction.on_commit(lambda: _start_watching(instance.project), robust=True)


def note_crashes(project: Project) -> None:
    ReleaseWatch.objects.filter(project=project).update(checks_due=F("checks_due") + 1)


def check_watched() -> None:
    """Judge the releases of each project that wants it and has had a live crash or a session."""
    watches = ReleaseWatch.objects.in_bulk()
    for project in _projects_that_ask():
        if watch := watches.pop(project.pk, None):
            _check_if_changed(project, watch)
        else:
            _start_watching(project)
    if watches:
        ReleaseWatch.objects.filter(pk__in=watches).delete()


def _projects_that_ask() -> set[Project]:
    channels = Channel.objects.shared().select_related("project")
    return {channel.project for channel in channels if Event.RELEASE_WORSE in channel.events}


def _start_watching(project: Project) -> None:
    """Note the releases that are worse already. They are no news to a first channel."""
    if ReleaseWatch.objects.filter(project=project).exists():
        return
    sessions, releases = _recent_sessions(project), releases_of(project)
    newest = [release.version for release in releases[-MAX_RELEASES:]]
    for alert in _newly_worse(project, {*newest, *_in_use(project, releases)}, releases):
        WorseRelease.objects.get_or_create(project=project, version=alert.release)
    ReleaseWatch.objects.get_or_create(project=project, defaults={"sessions": sessions})


def _check_if_changed(project: Project, watch: ReleaseWatch) -> None:
    sessions = _recent_sessions(project)
    if watch.checks_due or sessions != watch.sessions:
        _check(project)
        # Crashes that arrived meanwhile leave it due.
        row = ReleaseWatch.objects.filter(pk=watch.pk, checks_due__gte=watch.checks_due)
        row.update(sessions=sessions, checks_due=F("checks_due") - watch.checks_due)


def _check(project: Project) -> None:
    releases = releases_of(project)
    for alert in _newly_worse(project, _in_use(project, releases), releases):
        with transaction.atomic():
            _, is_new = WorseRelease.objects.get_or_create(project=project, version=alert.release)
            if is_new:
                announce(project, [alert])


def _newly_worse(project: Project, versions: Iterable[str], releases: list[Release]) -> list[Alert]:
    known = set(WorseRelease.objects.filter(project=project).values_list("version", flat=True))
    alerts = []
    for version in versions:
        if version not in known and (against := previous(project, version, releases)):
            verdict = judge(project, version, against)
            if verdict.outcome is Outcome.WORSE:
                alerts.append(_alert(project, version, against, verdict.reason))
    return alerts


def _in_use(project: Project, releases: list[Release]) -> list[str]:
    """Return the newest releases that have had a session or a crash since yesterday."""
    sessions = SessionDay.objects.filter(project=project, day__gte=_yesterday())
    crashes = ReleaseDay.objects.filter(project=project, day__gte=_yesterday())
    active = set(sessions.values_list("app_version", flat=True).distinct())
    active.update(crashes.values_list("release", flat=True).distinct())
    return [release.version for release in releases if release.version in active][-MAX_RELEASES:]


def _recent_sessions(project: Project) -> list[int]:
    """Return sums that change when a session arrives, or turns out to have crashed."""
    days = SessionDay.objects.filter(project=project, day__gte=_yesterday())
    reported = Q(is_posted=False)  # The crashes of posted sessions may have been imported.
    sums = days.aggregate(
        all=Sum("sessions", default=0), ended=Sum("crashed", filter=reported, default=0)
    )
    return [sums["all"], sums["ended"]]


def _yesterday() -> date:
    return timezone.now().date() - timedelta(days=1)


def _alert(project: Project, version: str, against: str, reason: str) -> Alert:
    url = links.absolute("release", project.slug, version)
    release = {
        "version": version,
        "against": against,
        "verdict": Outcome.WORSE.value,
        "reason": reason,
        "url": url,
    }
    return Alert(
        Event.RELEASE_WORSE, release=version, note=reason, link=url, data={"release": release}
    )
