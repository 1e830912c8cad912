"""Checking a file against the limits, cheaply enough to do before it is accepted."""

import re
from collections.abc import Iterator
from itertools import islice

from ingest.formats import keywords
from ingest.formats.archives import Unpacker, is_container
from ingest.formats.limits import LimitError, ReportLimits
from ingest.formats.read_file import MAX_COPIES, count_crashes, read_within_limits

#: Each appears about once in a report of its kind.
OPENINGS = (
    "Build fingerprint:",
    "Fatal signal",
    "stop reason",
    "Sanitizer: ",
    ": runtime error: ",
    "Exception Type:",
    "received signal",
    "panicked at",
    "= CRASH =",
    "Program crashed",
    '"faultingThread"',
    '"callStackTree"',
    '"largestProcess"',
    '"applicationExitInfo"',
)
#: Counting brackets holds the interpreter's lock, so other threads get it between blocks.
BLOCK = 1 << 20
#: Of brackets that are counted together.
MIN_RUN = 64
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_AS_SQUARE = bytes.maketrans(b"{}", b"[]")


def check_limits(data: bytes, limits: ReportLimits) -> None:
    """Raise LimitError if the file is over a limit.

    The file is parsed only if a cheap estimate exceeds a limit. The worker enforces the limits
    on all other files.
    """
    crashes, looks_too_deep = 0, False
    for _, content in Unpacker(limits).files(data):
        _, count = _commonest_opening(content)
        crashes += count
        looks_too_deep |= _may_be_deeper(content, limits.max_json_depth)
    if _start_has_too_many_crashes(data, limits, crashes):
        raise limits.too_many_crashes()
    if crashes > limits.max_crashes or looks_too_deep:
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


def _start_has_too_many_crashes(data: bytes, limits: ReportLimits, all_openings: int) -> bool:
    """Read ever more of a file that looks far too full, since its start may settle the matter."""
    # The margin is for crashes at the cut, which the rest of the file might show to be copies.
    too_many = limits.max_crashes + limits.max_crashes // 10 + MAX_COPIES
    openings = too_many + MAX_COPIES
    while openings <= all_openings // 2:
        if count_crashes(_start(data, limits, openings), limits) >= too_many:
            return True
        openings *= 2
    return False


def _start(data: bytes, limits: ReportLimits, openings: int) -> Iterator[tuple[str, bytes]]:
    """Yield the files of an upload, cut off after this many openings of a report."""
    for name, content in Unpacker(limits).files(data):
        opening, count = _commonest_opening(content)
        if count > openings:
            later_ones = islice(re.finditer(re.escape(opening), content), openings, None)
            yield name, content[: next(later_ones).start()]
            return
        yield name, content
        openings -= count


def _commonest_opening(content: bytes) -> tuple[bytes, int]:
    """Return it with its count, which estimates how many reports the file holds."""
    counts = keywords.count_each(content, OPENINGS)
    opening = max(OPENINGS, key=counts.__getitem__)
    return opening.encode(), counts[opening]


def _may_be_deeper(content: bytes, limit: int) -> bool:
    """Count the brackets a run at a time, as if those of a run that open all came first."""
    depth, run_length = 0, max(limit // 4, MIN_RUN)
    for block in range(0, len(content), BLOCK):
        brackets = content[block : block + BLOCK].translate(_AS_SQUARE, delete=_NOT_BRACKETS)
        for start in range(0, len(brackets), run_length):
            run = brackets[start : start + run_length]
            depth += run.count(b"[")
            if depth > limit:
                return True
            depth -= run.count(b"]")
    return False
