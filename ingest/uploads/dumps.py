"""Which uploads hold a minidump. Its memory and environment are secrets, for admins alone."""

from ingest.formats.archives import Unpacker
from ingest.formats.limits import LimitError
from ingest.formats.sentry import envelope
from ingest.models import Upload
from ingest.uploads.limits import configured_report_limits

#: The signature and version that every minidump starts with.
MAGIC = b"MDMP\x93\xa7"
SUFFIXES = (".dmp", ".mdmp")
ADMINS_ONLY = (
    "This upload holds a minidump, and so the app's memory and environment. "
    "Only an admin may download it."
)


def holds_minidump(upload: Upload) -> bool:
    """Look at the bytes, since a dump that is wrapped, damaged or unread is no less secret."""
    data = upload.data
    unpacker = Unpacker(configured_report_limits())
    try:
        if MAGIC in data or any(MAGIC in content for _, content in unpacker.files(data)):
            return True
    except LimitError:  # The limits were lowered since, so the rest cannot be checked.
        return True
    return any(name.lower().endswith(SUFFIXES) for name, _ in unpacker.skipped)


def attached_minidump(upload: Upload) -> bytes | None:
    """Take the dump out of an envelope, as a file that a debugger opens."""
    data = upload.data
    items = envelope.split(data).items if envelope.is_envelope(data) else []
    return next((item.payload for item in items if item.attachment_type == envelope.MINIDUMP), None)
