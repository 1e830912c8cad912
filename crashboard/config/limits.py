"""The settings that bound what Crashboard accepts and keeps. A refusal names its setting."""

import os

from django.core.exceptions import ImproperlyConfigured

_MB = 1024 * 1024


def number(name: str, default: int) -> int:
    value = os.environ.get(name, "").strip() or str(default)
    if not value.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number, not {value!r}.")
    return int(value)


CRASHBOARD_MAX_UPLOAD_BYTES = number("CRASHBOARD_MAX_UPLOAD_BYTES", 64 * _MB)
CRASHBOARD_MAX_ARCHIVE_MEMBERS = number("CRASHBOARD_MAX_ARCHIVE_MEMBERS", 100_000)
CRASHBOARD_MAX_JSON_DEPTH = number("CRASHBOARD_MAX_JSON_DEPTH", 2_100)
CRASHBOARD_MAX_CRASHES_PER_FILE = number("CRASHBOARD_MAX_CRASHES_PER_FILE", 1_000)
CRASHBOARD_MAX_FRAMES = number("CRASHBOARD_MAX_FRAMES", 512)
CRASHBOARD_MAX_UPLOADS_PER_MINUTE = number("CRASHBOARD_MAX_UPLOADS_PER_MINUTE", 60_000)
CRASHBOARD_MAX_BUILD_BYTES = number("CRASHBOARD_MAX_BUILD_BYTES", 2048 * _MB)
CRASHBOARD_MAX_UNPACKED_BYTES = number("CRASHBOARD_MAX_UNPACKED_BYTES", 16_384 * _MB)
CRASHBOARD_MAX_INDEX_SECONDS = number("CRASHBOARD_MAX_INDEX_SECONDS", 600)
CRASHBOARD_MAX_INDEX_MEMORY_BYTES = number("CRASHBOARD_MAX_INDEX_MEMORY_BYTES", 8192 * _MB)
CRASHBOARD_MAX_PENDING_SECONDS = number("CRASHBOARD_MAX_PENDING_SECONDS", 900)
# Zero keeps them for ever.
CRASHBOARD_KEEP_UPLOADS_DAYS = number("CRASHBOARD_KEEP_UPLOADS_DAYS", 0)
CRASHBOARD_KEEP_CRASHES_DAYS = number("CRASHBOARD_KEEP_CRASHES_DAYS", 0)
