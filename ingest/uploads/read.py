"""Reading an upload into the crashes that it holds."""

import hashlib
import uuid
from dataclasses import dataclass, replace
from datetime import datetime

from ingest import facts, formats
from ingest.crash import Crash
from ingest.grouping import hash_trace
from ingest.models import Project, Upload
from ingest.uploads.limits import configured_report_limits


@dataclass(slots=True)
class UploadedCrash:
    """One crash as it was read from one upload, before it is stored."""

    upload: Upload
    position: int
    crash: Crash
    trace_hash: str
    identity: uuid.UUID | None
    facts: facts.Facts
    occurred_at: datetime


def read_upload(upload: Upload, project: Project) -> tuple[list[UploadedCrash], str]:
    """Return the upload's crashes, or none and the reason."""
    reading = formats.read(upload.data, configured_report_limits())
    uploaded = [
        UploadedCrash(
            upload=upload,
            position=position,
            # Other threads take most of the memory, and are read again when someone opens them.
            crash=replace(crash, threads=[], heap_stacks=[]),
            trace_hash=hash_trace(crash),
            identity=identity_of(crash),
            facts=facts.facts_of(crash, upload.metadata, project.apple_platform),
            occurred_at=facts.time_of(crash, upload.metadata, project.zone, upload.created_at),
        )
        for position, crash in enumerate(reading.crashes)
        if position not in upload.dropped
    ]
    return uploaded, reading.detail or ""


def identity_of(crash: Crash) -> uuid.UUID | None:
    if not crash.identity:
        return None
    return uuid.UUID(bytes=hashlib.blake2b(crash.identity.encode(), digest_size=16).digest())
