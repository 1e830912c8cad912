"""Checking a file against the limits, cheaply enough to do before it is accepted."""

from itertools import accumulate

from ingest.formats.archives import Unpacker, is_container
from ingest.formats.limits import LimitError, ReportLimits
from ingest.formats.read_file import read_within_limits

#: Each appears about once in a report of its kind.
OPENINGS = (
    b"Build fingerprint:",
    b"Fatal signal",
    b"stop reason",
    b"Exception Type:",
    b'"faultingThread"',
    b'"callStackTree"',
)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")


def check_limits(data: bytes, limits: ReportLimits) -> None:
    """Raise LimitError if the file is over a limit.

    The file is parsed only if a cheap estimate exceeds a limit. The worker enforces the limits
    on all other files.
    """
    crashes = depth = 0
    for _, content in Unpacker(limits).files(data):
        crashes += max(map(content.count, OPENINGS))
        if content.count(b"[") + content.count(b"{") > limits.max_json_depth:
            depth = max(depth, _depth(content))
    if crashes > limits.max_crashes or depth > limits.max_json_depth:
        read_within_limits(data, limits)


def unpacks_to_more_than(data: bytes, size: int) -> bool:
    """Tell whether an archive holds more bytes than this, without unpacking the rest."""
    if not is_container(data):
        return False
    try:
        for _ in Unpacker(ReportLimits(max_bytes=size)).files(data):
            pass
    except LimitError:
        return True
    return False


def _depth(content: bytes) -> int:
    steps = memoryview(content.translate(_STEPS, delete=_NOT_BRACKETS)).cast("b")
    return max(accumulate(steps), default=0)
