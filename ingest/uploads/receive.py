"""Accepting an upload. Once `receive` returns, the bytes are committed and will be processed."""

import io
from collections.abc import Iterable
from contextlib import suppress

from django.db import IntegrityError

from ingest import compression
from ingest.facts import Metadata
from ingest.formats import LimitError, check_limits
from ingest.models import Project, Upload
from ingest.uploads import group_commit
from ingest.uploads.keys import key_of_content, key_of_header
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
    upload = new_upload(project, data, name=name, metadata=metadata or {}, sender=sender)
    upload.key = key_of_header(idempotency_key) if idempotency_key else key_of_content(upload, data)
    upload.reserve_room_for_lease()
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


def new_upload(
    project: Project, data: bytes, *, name: str, metadata: Metadata, sender: str
) -> Upload:
    """Return an unsaved upload, with no key yet."""
    return Upload(
        project=project,
        sender=sender,
        name=printable(name)[-255:],
        size=len(data),
        metadata=metadata,
        compressed=compression.compress(data),
    )


def _first_copy(upload: Upload) -> Upload | None:
    """Return the upload that holds this one's key.

    One that lost a crash gives the key up, so that the crash can be sent again. Its other crashes
    are then recognised as repeats.
    """
    copies = Upload.objects.filter(project=upload.project, key=upload.key).defer("compressed")
    requeue(copies.filter(status=Upload.Status.FAILED))
    first = copies.first()
    if first and first.has_lost_a_crash():
        copies.filter(pk=first.pk).update(key=first.pk.hex)
        return None
    return first


def recent_copy(project: Project, data: bytes) -> Upload | None:
    """Find the same bytes among the latest uploads, whatever fields came with them."""
    latest = project.uploads.order_by("-created_at").values("pk")[:RECENT]
    alike = Upload.objects.filter(pk__in=latest, size=len(data)).order_by("created_at")
    for upload in alike.iterator(20):
        with suppress(compression.UnreadableError):  # Saving recognises the copy without its bytes.
            if upload.data == data and not upload.has_lost_a_crash():
                return upload
    return None
