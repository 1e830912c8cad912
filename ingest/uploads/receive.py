"""Accepting an upload. Once `receive` returns, the bytes are committed and will be processed."""

import hashlib
import io
import json
import zlib
from collections.abc import Iterable

from django.db import IntegrityError

from ingest.facts import Metadata
from ingest.formats import LimitError, check_limits
from ingest.models import Project, Upload
from ingest.uploads import group_commit
from ingest.uploads.limits import configured_report_limits
from symbols.base.errors import EmptyError, TooLargeError
from symbols.base.jobs import requeue
from symbols.base.text import printable

RECENT = 500
#: The second follows the deletion of a first copy, and may meet another new one.
INSERT_ATTEMPTS = 2


def upload_too_large() -> TooLargeError:
    return TooLargeError(str(configured_report_limits().too_large()))


def read_upload_body(chunks: Iterable[bytes]) -> bytes:
    """Read a stream, refusing it as soon as it passes a limit."""
    allowed = configured_report_limits()
    # Unlike a list that is joined, this never holds the bytes twice.
    buffer = io.BytesIO()
    for chunk in chunks:
        if buffer.tell() + len(chunk) > allowed.max_bytes:
            raise upload_too_large()
        buffer.write(chunk)
    data = buffer.getvalue()
    if not data:
        raise EmptyError("The upload is empty. Send the text or file of a crash report.")
    try:
        check_limits(data, allowed)
    except LimitError as error:
        raise TooLargeError(str(error)) from None
    return data


def receive_upload(
    project: Project,
    chunks: Iterable[bytes],
    *,
    name: str = "",
    metadata: Metadata | None = None,
    sender: str = "",
    idempotency_key: str = "",
) -> tuple[Upload, bool]:
    """Store an upload and return it with True, or return its first copy with False."""
    data = read_upload_body(chunks)
    metadata = metadata or {}
    upload = Upload(
        project=project,
        key=_key(data, metadata, idempotency_key),
        sender=sender,
        name=printable(name)[-255:],
        size=len(data),
        metadata=metadata,
        compressed=zlib.compress(data, level=3),
    )
    del data  # The insert may wait, and makes copies of its own.
    for _ in range(INSERT_ATTEMPTS):
        try:
            group_commit.insert(upload)
        except IntegrityError:  # The key is taken, or the project is gone.
            if first := _first_copy(upload):
                return first, False
        else:
            return upload, True
    raise Project.DoesNotExist


def _first_copy(upload: Upload) -> Upload | None:
    """Return the upload that holds this one's key. One that is being deleted gives the key up."""
    copies = Upload.objects.filter(project=upload.project, key=upload.key).defer("compressed")
    requeue(copies.filter(status=Upload.Status.FAILED))
    first = copies.first()
    if first and first.is_being_deleted():
        copies.filter(pk=first.pk).update(key=first.pk.hex)
        return None
    return first


def recent_copy(project: Project, data: bytes) -> Upload | None:
    """Find the same bytes among the latest uploads, whatever fields came with them."""
    latest = project.uploads.order_by("-created_at").values("pk")[:RECENT]
    alike = Upload.objects.filter(pk__in=latest, size=len(data)).order_by("created_at")
    for upload in alike.iterator(20):
        if upload.data == data and not upload.is_being_deleted():
            return upload
    return None


def _key(data: bytes, metadata: Metadata, idempotency_key: str) -> str:
    # The two JSON values start differently, so a key never equals some upload's content.
    checksum = hashlib.sha256(json.dumps(idempotency_key or metadata, sort_keys=True).encode())
    if not idempotency_key:
        checksum.update(data)
    return checksum.hexdigest()[:32]
