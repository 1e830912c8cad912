"""Find the cycle of a runaway recursion, wherever the stack happened to run out."""

from collections.abc import Sequence

from ingest.grouping.calls import MACHINERY, Call

#: How many calls may lie above the cycle, and how long it may be.
MAX_LEAD = 40
MAX_PERIOD = 40
MIN_TURNS = 3
#: A recursion this deep is taken for an overflow.
DEEP = 48
#: So is a shorter one that fills an excerpt to its end, from at most this far down.
MIN_EXCERPT = 6
MAX_EXCERPT_LEAD = 1


def find_cycle(calls: Sequence[Call]) -> list[Call]:
    """Return one turn of the cycle, rotated to a fixed start, or nothing."""
    calls = [call for call in calls if call.role not in MACHINERY and call.is_located]
    if len(calls) < MIN_EXCERPT:
        return []
    labels = [_label(call) for call in calls]
    if len(labels) - len(set(labels)) < MIN_TURNS:
        return []
    for start in range(min(MAX_LEAD, len(labels))):
        if start > MAX_EXCERPT_LEAD and len(labels) - start < DEEP:
            break
        if period := _period(labels, start):
            turn = labels[start : start + period]
            first = min(range(period), key=lambda shift: turn[shift:] + turn[:shift])
            return calls[start + first : start + first + period]
    return []


def _label(call: Call) -> str:
    if call.name or call.frame.address is not None or call.frame.image_offset is not None:
        return call.name or call.place
    return f"unknown {call.position}"


def _period(labels: list[str], start: int) -> int | None:
    rest = labels[start:]
    for period in range(1, min(MAX_PERIOD, len(rest) // MIN_TURNS) + 1):
        length = max(DEEP, period * MIN_TURNS)
        is_excerpt = start <= MAX_EXCERPT_LEAD and len(rest) >= MIN_EXCERPT
        if rest[period] == rest[0] and (is_excerpt or len(rest) >= length):
            run = rest[:length]
            if run[period:] == run[:-period]:
                return period
    return None
