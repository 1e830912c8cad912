"""Generating the demo day by day: sessions run, crashes arrive, and people triage."""

import random
import time
from collections import Counter
from datetime import datetime, timedelta
from functools import partial
from itertools import chain
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from crashboard.demo import audience, stories
from crashboard.demo.crash_files import Occurrence, Story, apple_report, tombstone
from ingest import changes, pipeline
from ingest.facts import Metadata
from ingest.issues import triage
from ingest.models import Activity, Change, Crash, Issue, Project, SessionCount, Upload
from ingest.releases import session_days
from ingest.uploads.receive import receive_upload

SLUG = "demo"
DAY = timedelta(days=1)
#: Whoever asks for the demo wants to see it whole.
HEAD_START = timedelta(seconds=20)

UploadsByStory = list[list[UUID]]


def find_or_start() -> Project:
    """Return the demo project. If a new one is not full in time, a worker carries on."""
    with transaction.atomic():
        if project := Project.objects.filter(is_demo=True).first():
            return project
        slug = SLUG
        while Project.objects.filter(slug=slug).exists():  # Real crashes never mix with these.
            slug = f"generated-{slug}"
        project = Project.objects.create(slug=slug, name="Demo", is_demo=True)
        filling = Change.start(project.pk, Change.Kind.DEMO, due_at=timezone.now() + HEAD_START)
    fill(filling, HEAD_START.total_seconds())
    return project


def fill(change: Change, seconds: float) -> None:
    """Generate days until today or until the time is up.

    A day that is generated again after a kill has the same bytes, and so is stored only once.
    """
    deadline = time.monotonic() + seconds
    unfinished = Change.objects.filter(pk=change.pk).select_related("project")
    while time.monotonic() < deadline and (current := unfinished.first()):
        day = current.cursor.get("day", audience.DAYS)
        uploads = _upload_day(current, day)
        changes.take_one_step(current, partial(_end_day, day, uploads))


def _upload_day(change: Change, day: int) -> UploadsByStory:
    """Send a day's crashes, and return once they are stored."""
    rng = random.Random(day)
    midnight, end = _span(change, day)
    by_story = []
    with transaction.atomic():
        for story in stories.all_stories():
            crashes = [c for c in stories.occurrences(story, day, midnight, rng) if c.at <= end]
            by_story.append([_upload(change.project, story, crash, rng).pk for crash in crashes])
    uploads = Upload.objects.filter(pk__in=list(chain(*by_story)))
    while uploads.filter(status=Upload.Status.PENDING).exists():
        if not pipeline.process_pending(uploads):
            time.sleep(0.01)  # A worker has taken them.
    return by_story


def _end_day(day: int, uploads: UploadsByStory, project: Project, change: Change) -> bool:
    """Count sessions, triage and backdate.

    The cursor holds the next day, and each story's latest upload.
    """
    if change.cursor.get("day", audience.DAYS) != day:  # Another process was first.
        return False
    latest = change.cursor.get("latest", [])
    latest += [None] * (len(uploads) - len(latest))
    for number, ids in enumerate(uploads):
        if ids:
            latest[number] = str(ids[-1])
    for number, event in stories.events_on(day):
        for stored in Crash.objects.visible().filter(upload=latest[number]):
            _act(stored.issue, event)
    of_the_day = Upload.objects.filter(pk__in=list(chain(*uploads)))
    _count_sessions(change, day, of_the_day)
    _backdate_crashes(of_the_day)
    _backdate_issues(project, change.created_at, _span(change, day)[1])
    change.cursor = {"day": day - 1, "latest": latest}
    return day == 0


def _span(change: Change, day: int) -> tuple[datetime, datetime]:
    """Return the start and end of a day in UTC. Today ends when the demo was asked for."""
    midnight = change.created_at.replace(hour=0, minute=0, second=0, microsecond=0) - day * DAY
    return midnight, min(midnight + DAY, change.created_at)


def _count_sessions(change: Change, day: int, uploads: QuerySet[Upload]) -> None:
    """Store a day's sessions. Each crash ended one of them."""
    midnight, end = _span(change, day)
    groups = Crash.objects.filter(upload__in=uploads).values_list(
        "environment__app_version", "environment__os_name", "environment__os_version"
    )
    crashed = Counter(audience.Group(*group) for group in groups)
    healthy = audience.sessions_on(midnight.date(), day, (end - midnight) / DAY)
    counters = [
        SessionCount(
            project=change.project,
            day=midnight.date(),
            sessions=sessions,
            crashed=crashed[group],
            **group._asdict(),
        )
        for group, sessions in (healthy + crashed).items()
    ]
    SessionCount.objects.bulk_create(counters, ignore_conflicts=True)
    if day == 0:
        session_days.rebuild(change.project)


def _upload(project: Project, story: Story, crash: Occurrence, rng: random.Random) -> Upload:
    write = tombstone if story["platform"] == "android" else apple_report
    tags = [tag for tag, share in story.get("tags", {}).items() if rng.random() < share]
    metadata = Metadata(
        app_version=crash.app_version,
        install=crash.install,
        tags=dict(tag.split(":") for tag in tags),
    )
    data = write(story, crash).encode()
    upload, _ = receive_upload(
        project, [data], name="generated.txt", metadata=metadata, sender="demo"
    )
    return upload


def _act(issue: Issue, event: dict[str, Any]) -> None:
    if "comment" in event:
        triage.comment(issue, event["comment"], None)
    else:
        triage.set_status(issue, event["status"], None, resolved_in=event.get("resolved_in", ""))


def _backdate_crashes(uploads: QuerySet[Upload]) -> None:
    Crash.objects.filter(upload__in=uploads).update(received_at=F("occurred_at"))
    sent_at = Crash.objects.filter(upload=OuterRef("pk")).values("occurred_at")[:1]
    uploads.update(created_at=Coalesce(Subquery(sent_at), "created_at"))


def _backdate_issues(project: Project, start: datetime, moment: datetime) -> None:
    """Move what has just happened to the story's own date."""
    recent = Activity.objects.filter(issue__project=project, created_at__gt=start, actor=None)
    recent.update(created_at=moment)
    project.issues.filter(created_at__gt=start).update(created_at=F("first_seen"))
    project.issues.filter(resolved_at__gt=start).update(resolved_at=moment)
    project.issues.filter(regressed_at__gt=start).update(regressed_at=moment)
