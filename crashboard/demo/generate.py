"""Generating the demo from stories.toml, day by day: crashes arrive, and people triage."""

import random
import time
import tomllib
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache, partial
from importlib.resources import files
from itertools import chain
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from crashboard.demo.crash_files import Occurrence, Story, apple_report, tombstone
from ingest import changes, pipeline
from ingest.facts import Metadata
from ingest.issues import triage
from ingest.models import Activity, Change, Crash, Issue, Project, Upload
from ingest.uploads.receive import receive_upload

SLUG = "demo"
DAYS = 90
#: Whoever asks for the demo wants to see it whole.
HEAD_START = timedelta(seconds=20)
#: App version -> days since its release.
RELEASES = {"4.0.2": 120, "4.1.0": 80, "4.2.0": 47, "4.3.0": 26, "4.4.0": 6}
#: By platform, each value's weight 90 days ago and today.
OS_VERSIONS = {
    "android": {"13": (3, 1), "14": (5, 3), "15": (5, 5), "16": (1, 5)},
    "apple": {"18.6": (5, 2), "26.1": (5, 2), "26.3": (1, 7)},
}
DEVICES = {
    "android": ["google/tokay", "google/shiba", "samsung/dm3q", "samsung/a54x", "Xiaomi/garnet"],
    "apple": ["iPhone15,2", "iPhone16,1", "iPhone17,3", "iPhone18,1", "iPad14,3"],
}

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
        day = current.cursor.get("day", DAYS)
        uploads = _upload_day(current, day)
        changes.take_one_step(current, partial(_end_day, day, uploads))


def _upload_day(change: Change, day: int) -> UploadsByStory:
    """Send a day's crashes, and return once they are stored."""
    rng, moment = random.Random(day), change.created_at - timedelta(days=day)
    by_story = []
    with transaction.atomic():
        for story in _stories():
            crashes = _occurrences(story, day, moment, rng)
            by_story.append([_upload(change.project, story, crash, rng).pk for crash in crashes])
    uploads = Upload.objects.filter(pk__in=list(chain(*by_story)))
    while uploads.filter(status=Upload.Status.PENDING).exists():
        if not pipeline.process_pending(uploads):
            time.sleep(0.01)  # A worker has taken them.
    return by_story


def _end_day(day: int, uploads: UploadsByStory, project: Project, change: Change) -> bool:
    """Triage and backdate. The cursor holds the next day, and each story's latest upload."""
    if change.cursor.get("day", DAYS) != day:  # Another process was first.
        return False
    latest = change.cursor.get("latest", [None] * len(uploads))
    for number, ids in enumerate(uploads):
        if ids:
            latest[number] = str(ids[-1])
    for number, event in _events_on(day, _stories()):
        for stored in Crash.objects.visible().filter(upload=latest[number]):
            _act(stored.issue, event)
    _backdate_crashes(Upload.objects.filter(pk__in=list(chain(*uploads))))
    _backdate_issues(project, change.created_at, change.created_at - timedelta(days=day))
    change.cursor = {"day": day - 1, "latest": latest}
    return day == 0


@cache
def _stories() -> list[Story]:
    text = files(__package__).joinpath("stories.toml").read_text()
    stories: list[Story] = tomllib.loads(text)["story"]
    return stories


def _events_on(day: int, stories: list[Story]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield what people do on a day, each event with the number of its story."""
    for number, story in enumerate(stories):
        for event in story.get("events", ()):
            if event["day"] == day:
                yield number, event


def _occurrences(
    story: Story, day: int, until: datetime, rng: random.Random
) -> Iterator[Occurrence]:
    (first, last), (first_rate, last_rate) = story["days"], story["rate"]
    if not last <= day <= first:
        return
    rate = first_rate + (last_rate - first_rate) * (first - day) / (first - last)
    os_versions = OS_VERSIONS[story["platform"]]
    weights = [today + (then - today) * day / DAYS for then, today in os_versions.values()]
    only = story.get("only", {})
    allowed = only.get("app_version", RELEASES)
    released = [v for v, age in RELEASES.items() if age > day and v in allowed][-3:]
    for _ in range(int(rate * rng.uniform(0.5, 1.5) + rng.random())):
        yield Occurrence(
            at=until - timedelta(days=rng.random()),
            pid=rng.randrange(2000, 32000),
            os_version=only.get("os_version") or rng.choices(list(os_versions), weights)[0],
            device=only.get("device") or rng.choice(DEVICES[story["platform"]]),
            app_version=rng.choices(released, [1, 3, 6][-len(released) :])[0],
        )


def _upload(project: Project, story: Story, crash: Occurrence, rng: random.Random) -> Upload:
    write = tombstone if story["platform"] == "android" else apple_report
    tags = [tag for tag, share in story.get("tags", {}).items() if rng.random() < share]
    metadata = Metadata(app_version=crash.app_version, tags=dict(tag.split(":") for tag in tags))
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
