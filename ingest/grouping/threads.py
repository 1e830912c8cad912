"""When the crashed thread's name may count in a signature, and as what."""

import re

from ingest.crash import MAX_KERNEL_NAME, Crash, Kind
from ingest.grouping.calls import blamed_frames
from ingest.grouping.libraries import is_system
from ingest.grouping.rules import VAGUE_MESSAGES, VAGUE_THREADS
from ingest.grouping.text.messages import masked

MAX_INPUT = 200
# The numbers of pool-3-thread-9, binder:812_A, NSOperationQueue 0x6000 or queue.3F2504E0-4F89-…
_NUMBER = re.compile(
    r"[-_ #:.]?(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|0x[0-9a-f]+"
    r"|\b(?=[a-f]*\d)[0-9a-f]{6,}\b|\d+(?:_[0-9a-f]{1,2}$)?)",
    re.IGNORECASE,
)


def thread_that_may_count(crash: Crash) -> str:
    """Return the worker thread's name, if the crash is of a sort that may need it to be told apart.

    The trace hash holds this too. So it reads no function's name, which resolution and a project's
    patterns can change.
    """
    if crash.kind is not Kind.NATIVE or not crash.thread_name:
        return ""
    message = masked(crash.message)
    if message and message not in VAGUE_MESSAGES:
        return ""
    if crash.is_memory_fault and crash.starts_at_top and _has_own_code(crash):
        return ""
    return worker_name(crash)


def worker_name(crash: Crash) -> str:
    """Return a worker thread's or queue's name without numbers. Reports often omit the main one."""
    name = (crash.thread_name or "")[:MAX_INPUT]
    process = crash.process or ""
    # A thread that nobody named has the name of its process.
    is_main = name in ("main", process[:MAX_KERNEL_NAME], process[-MAX_KERNEL_NAME:])
    if is_main or "main-thread" in name or (crash.tid and crash.tid == crash.pid):
        return ""
    return "" if name in VAGUE_THREADS else _NUMBER.sub("", name).strip("-_ #:./")


def _has_own_code(crash: Crash) -> bool:
    return any(frame.module and not is_system(frame) for frame in blamed_frames(crash))
