"""Storing many crashes quickly: a few reports are read once, and stored again and again.

Each copy has an upload and an identity of its own, one of 500 devices, one of 5 OS versions, a
time in the last 90 days, and a tag that names its user.
"""

import itertools
import random
import uuid
import zlib
from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from ingest import pipeline
from ingest.maintenance.catch_up import catch_up
from ingest.models import Project, Upload
from ingest.uploads.read import read_upload
from ingest.uploads.receive import receive_upload
from ingest.uploads.store import store_crashes
from symbols.base.batches import chunked
from tests.support.crashes import tombstone

DAYS = 90


def add_copies(slug, reports, count):
    project, _ = Project.objects.get_or_create(slug=slug, defaults={"name": slug})
    chance, now = random.Random(1), timezone.now()
    originals = itertools.cycle([_read(project, report) for report in reports])
    times = sorted(now - timedelta(chance.uniform(0, DAYS)) for _ in range(count))
    for some in chunked(times, 2000):
        copies = [_copy(next(originals), at, chance) for at in some]
        with Project.locked(project.pk) as locked:
            Upload.objects.bulk_create(copy.upload for copy in copies)
            store_crashes(locked, copies, {})
    catch_up()


def add_pairs(slug, count):
    """Add issues of one crash each, which the skip pattern `guard_*` joins in pairs."""
    project = Project.objects.get(slug=slug)
    for numbers in chunked(range(count), 500):
        reports = [tombstone(f"guard_{n}", f"layer_{n // 2}", "run") for n in numbers]
        receive_upload(project, ["\n".join(reports).encode()])
    while pipeline.process_pending():
        pass


def _read(project, report):
    upload = Upload(project=project, size=len(report), compressed=zlib.compress(report))
    (crash,), _ = read_upload(upload, project)
    return crash


def _copy(original, at, chance):
    upload = Upload(
        project=original.upload.project,
        key=uuid.uuid4().hex,
        created_at=at,
        size=original.upload.size,
        compressed=original.upload.compressed,
        status=Upload.Status.PROCESSED,
        due_at=None,
    )
    facts = replace(
        original.facts,
        os_version=str(chance.randint(12, 16)),
        os_build="",
        device=f"example/device{chance.randrange(500)}",
        tags=(f"user:{uuid.uuid4().hex[:12]}",),
    )
    return replace(original, upload=upload, identity=uuid.uuid4(), facts=facts, occurred_at=at)
