"""Recording the texts of crashes that release 0.1.0 stored, so that their copies are recognised."""

import time
from functools import partial
from uuid import UUID

from ingest import changes
from ingest.maintenance.step_size import STEP_BYTES
from ingest.models import Change, Crash, Project, Upload
from ingest.uploads.read import read_upload
from ingest.uploads.report_texts import SentText, add_texts
from symbols.base.batches import grouped

STEP_CRASHES = 200


def work_on(change: Change, seconds: float) -> None:
    """Read uploads between the transactions. The cursor holds the last crash that is done."""
    deadline = time.monotonic() + seconds
    unfinished = Change.objects.filter(pk=change.pk).select_related("project")
    while time.monotonic() < deadline and (current := unfinished.first()):
        crashes = _next_crashes(current.project, current.cursor.get("crash", 0))
        texts = _read_texts(current.project, crashes)
        changes.take_one_step(current, partial(_save, crashes, texts))


def _next_crashes(project: Project, after: int) -> list[Crash]:
    rows = project.crashes.filter(identity=None, pk__gt=after).exclude(upload=None)
    rows = rows.select_related("trace", "upload").only(
        "project", "position", "trace__digest", "upload__size"
    )
    crashes = []
    sizes: dict[UUID | None, int] = {}
    for crash in rows.order_by("pk")[:STEP_CRASHES]:
        if crash.upload_id not in sizes and sum(sizes.values()) > STEP_BYTES:
            break
        assert crash.upload
        sizes[crash.upload_id] = crash.upload.size
        crashes.append(crash)
    return crashes


def _read_texts(project: Project, crashes: list[Crash]) -> dict[int, SentText]:
    by_upload = grouped(crashes, lambda crash: str(crash.upload_id))
    texts = {}
    for upload in Upload.objects.filter(pk__in=by_upload).order_by("created_at"):
        uploaded, _ = read_upload(upload, project)
        by_position = {each.position: each for each in uploaded}
        for crash in by_upload[str(upload.pk)]:
            each = by_position.get(crash.position)
            # A newer reader may put another crash in a position.
            if each and each.text and each.has_hash(crash.trace.digest):
                texts[crash.pk] = each.text
    return texts


def _save(
    crashes: list[Crash], texts: dict[int, SentText], project: Project, change: Change
) -> bool:
    if not crashes:
        return True
    remaining = set(Crash.objects.visible().filter(pk__in=texts).values_list("pk", flat=True))
    add_texts({pk: text for pk, text in texts.items() if pk in remaining})
    change.cursor = {"crash": crashes[-1].pk}
    return False
