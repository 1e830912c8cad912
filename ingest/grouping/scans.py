"""Which frames to believe, of those that a scan of a minidump's stack found."""

from collections.abc import Sequence

from ingest.crash import Trust
from ingest.grouping.calls import Call
from ingest.grouping.libraries import is_system


def without_guesses(calls: Sequence[Call]) -> Sequence[Call]:
    """Drop the scanned frames that end a stack, if a better frame is the app's own.

    A scanned frame above one that was unwound stays: the unwinding went on from it, which bears
    it out. Under `abort` in a libc that is not stored, that is how the crash site is found.
    """
    end = len(calls)
    while end and calls[end - 1].frame.trust is Trust.SCAN:
        end -= 1
    if end < len(calls) and any(map(_is_own, calls[:end])):
        return calls[:end]
    return calls


def _is_own(call: Call) -> bool:
    return call.is_located and call.rule is None and not is_system(call.frame)
