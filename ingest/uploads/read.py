"""Reading an upload into the crashes that it holds."""

import hashlib
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from ingest import facts, formats
from ingest.crash import Crash
from ingest.grouping import hash_trace, old_trace_hash
from ingest.models import Project, Upload
from ingest.unwinding import unwind
from ingest.uploads.keys import has_idempotency_key
from ingest.uploads.limits import configured_report_limits
from ingest.uploads.report_texts import SentText, sent_text
from ingest.uploads.sender_facts import fitted_to, metadata_for
from symbols.binaries.ids import short_id
from symbols.builds.catalog import StoredCatalog


@dataclass(slots=True, eq=False)
class UploadedCrash:
    """One crash as it was read from one upload, before it is stored."""

    upload: Upload
    position: int
    crash: Crash
    trace_hash: str
    identity: uuid.UUID | None
    facts: facts.Facts
    occurred_at: datetime
    #: See `Project.hash_install`.
    install: int | None = None
    #: It has a minidump, so its stack depends on the stored builds.
    is_walked: bool = False
    #: The short id and revision of each build that the walk had to do without.
    lacked_builds: dict[str, int] = field(default_factory=dict)
    #: What a crash with no identity is recognised by.
    text: SentText | None = None
    #: The file of an archive that it was read from, and those that hold a lesser copy of it.
    file_name: str = ""
    other_file_names: tuple[str, ...] = ()

    @property
    def old_trace_hash(self) -> str:
        return old_trace_hash(self.crash)

    def has_hash(self, digest: str) -> bool:
        """Tell whether a stored trace with this hash may hold the crash."""
        return digest == self.trace_hash or digest == self.old_trace_hash

    @property
    def sent_app_version(self) -> str:
        """Its app version, if only its sender gave one."""
        return "" if self.crash.app_version else self.facts.app_version


class Contents(NamedTuple):
    """What an upload holds besides its crashes."""

    #: Why there is no crash.
    detail: str
    #: Empty unless it is a zip or tar file.
    files: list[formats.FileReading]


def in_order_of_arrival(uploaded: Iterable[UploadedCrash]) -> list[UploadedCrash]:
    return sorted(uploaded, key=lambda each: (each.upload.created_at, each.position))


def read_upload(
    upload: Upload, project: Project, catalog: StoredCatalog | None = None
) -> tuple[list[UploadedCrash], Contents]:
    """Raise OutageError if a minidump needs an index that cannot be fetched."""
    data = upload.data
    reading = formats.read(data, replace(configured_report_limits(), is_brief=True))
    return uploaded_crashes(upload, data, reading, project, catalog or StoredCatalog())


def uploaded_crashes(
    upload: Upload, data: bytes, reading: formats.Reading, project: Project, catalog: StoredCatalog
) -> tuple[list[UploadedCrash], Contents]:
    """Go on from the reading of an upload's data."""
    limits = configured_report_limits()
    uploaded = []
    for position, crash in enumerate(reading.crashes):
        walked, lacked = unwind(crash, catalog, max_frames=limits.max_frames)
        each = _uploaded_crash(upload, project, position, walked, reading.sources[position].name)
        each.is_walked = crash.dump is not None
        each.lacked_builds = {key: catalog.revision(key) for key in map(short_id, lacked)}
        uploaded.append(each)
    _add_other_files(uploaded, reading.archive_files)
    if not all(each.identity for each in uploaded):
        _add_texts(uploaded, reading, upload.key if has_idempotency_key(upload, data) else "")
    kept = [each for each in uploaded if each.position not in upload.dropped]
    return kept, Contents(reading.detail or "", reading.archive_files)


def identity_of(crash: Crash) -> uuid.UUID | None:
    return stored_identity(crash.identity) if crash.identity else None


def stored_identity(identity: str) -> uuid.UUID:
    return uuid.UUID(bytes=hashlib.blake2b(identity.encode(), digest_size=16).digest())


def _uploaded_crash(
    upload: Upload, project: Project, position: int, crash: Crash, file_name: str
) -> UploadedCrash:
    metadata = metadata_for(crash, file_name, upload.metadata)
    known = facts.facts_of(crash, metadata, project.apple_platform)
    install = crash.install or upload.metadata.get("install")
    return UploadedCrash(
        upload=upload,
        position=position,
        # Other threads take most of the memory, and are read again when someone opens them.
        crash=replace(crash, threads=[], install=None),
        trace_hash=hash_trace(crash),
        identity=identity_of(crash),
        facts=fitted_to(crash, known) if upload.is_pasted else known,
        occurred_at=facts.time_of(crash, metadata, project.zone, upload.created_at),
        install=project.hash_install(install) if install else None,
        file_name=file_name,
    )


def _add_other_files(uploaded: list[UploadedCrash], files: list[formats.FileReading]) -> None:
    names = defaultdict(list)
    for file in files:
        for position in file.positions:
            names[position].append(file.name)
    for each in uploaded:
        others = [name for name in names[each.position] if name != each.file_name]
        each.other_file_names = tuple(others)


def _add_texts(uploaded: list[UploadedCrash], reading: formats.Reading, key: str) -> None:
    """Equal stacks within one text are separate crashes, so they are numbered."""
    seen = Counter[tuple[str, str]]()
    for each in uploaded:
        text_hash = reading.sources[each.position].text_hash
        if text_hash and not each.identity:
            seen[each.file_name, each.trace_hash] += 1
            number = seen[each.file_name, each.trace_hash]
            place = (each.upload.project_id, text_hash.hex(), each.trace_hash, number)
            metadata = metadata_for(each.crash, each.file_name, each.upload.metadata)
            each.text = sent_text(place, metadata, each.facts.os_name, each.install, key)
