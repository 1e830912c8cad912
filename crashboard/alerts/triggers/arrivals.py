"""Noting which crashes are live, as the pipeline stores them.

Regrouping, merging, reprocessing and restoring leave no note and alert nobody. Late symbols do, if
they make or end a join.
"""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from django.utils import timezone

from crashboard.alerts.triggers import liveness
from crashboard.alerts.triggers.models import Arrival
from ingest.models import Crash, Project

if TYPE_CHECKING:  # Every command loads this module, and few need the readers.
    from ingest.uploads.read import UploadedCrash

#: Arrivals fall due together, this often, so that a storm costs one check and not one a batch.
CHECK_SECONDS = 5


def note(project: Project, crash_ids: Mapping["UploadedCrash", int], after: int, **_: Any) -> None:
    sizes = Counter(crash.upload.pk for crash in crash_ids)
    live, lone = [], []
    for crash, crash_id in crash_ids.items():
        is_alone = sizes[crash.upload.pk] == 1
        if _is_live(crash, is_alone=is_alone):
            live.append(crash_id)
        elif is_alone and liveness.may_be_lone_report(crash.upload):
            lone.append(crash_id)
    if len(lone) > liveness.MAX_LONE_CRASHES:
        lone = []
    if live or lone:
        Arrival.objects.create(
            project=project,
            crash_ids=live,
            lone_crash_ids=lone,
            after=after,
            through=project.latest_serial(),
            # The first crash of an import looks lone until the next ones arrive.
            due_at=_next_check() + liveness.IMPORT_GAP if lone else _next_check(),
        )


def note_again(project: Project, crash_ids: list[int], after: int, **_: Any) -> None:
    """Note stored crashes that arrived live and are still recent."""
    crashes = Crash.objects.filter(pk__in=crash_ids, upload__isnull=False)
    now, live = timezone.now(), []
    for pk, at, received_at, sender in crashes.values_list(
        "pk", "occurred_at", "received_at", "upload__sender"
    ):
        if liveness.is_live(at, received_at, sender) and now - at <= liveness.MAX_DELAY:
            live.append(pk)
    if live:
        through = project.latest_serial()
        Arrival.objects.create(
            project=project, crash_ids=live, after=after, through=through, due_at=_next_check()
        )


def _is_live(crash: "UploadedCrash", *, is_alone: bool) -> bool:
    upload = crash.upload
    if upload.is_pasted and is_alone:  # Someone is looking at it now, whatever its date.
        return True
    return liveness.is_live(crash.occurred_at, upload.created_at, upload.sender)


def _next_check() -> datetime:
    checks = timezone.now().timestamp() // CHECK_SECONDS
    return datetime.fromtimestamp((checks + 1) * CHECK_SECONDS, UTC)
