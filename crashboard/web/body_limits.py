"""How large a request's body may be, by who sends it and where."""

from dataclasses import dataclass

from django.conf import settings

from symbols.builds.receive import build_too_large

#: Room for a multipart body's boundaries and other fields.
ENVELOPE = 64 * 1024


@dataclass(frozen=True)
class BodyLimit:
    max_bytes: int
    #: What a client that sends more is told.
    refusal: str


ANONYMOUS = BodyLimit(
    ENVELOPE, f"Without signing in, a request may hold {ENVELOPE:,} bytes. Sign in first."
)


def form() -> BodyLimit:
    """A form with no files, or JSON."""
    size = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    return BodyLimit(size, f"A form or a JSON body may hold {size:,} bytes. Send less.")


def crash_files() -> BodyLimit:
    """A form with as many crash reports as Django takes, each of the largest size."""
    count, size = settings.DATA_UPLOAD_MAX_NUMBER_FILES, settings.CRASHBOARD_MAX_UPLOAD_BYTES
    return BodyLimit(
        count * size + form().max_bytes,
        f"A form may hold {count} files of {size:,} bytes (CRASHBOARD_MAX_UPLOAD_BYTES).",
    )


def build() -> BodyLimit:
    return BodyLimit(settings.CRASHBOARD_MAX_BUILD_BYTES, str(build_too_large()))
