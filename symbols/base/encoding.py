"""From a file's bytes to its text."""

import sys

#: Those that docs/formats.md lists, with and without a byte order mark.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def decode(data: bytes) -> str:
    import chardet  # Here, so that processes which read no file do not load its models.

    # All bytes are examined, because a log's first non-ASCII character may be megabytes in.
    detected = chardet.detect(
        data, include_encodings=ENCODINGS, no_match_encoding="utf-8", max_bytes=sys.maxsize
    )
    # chardet names no encoding for a log with terminal colours or NUL padding.
    return data.decode(detected["encoding"] or "utf-8", errors="replace")
