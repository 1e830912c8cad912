"""Explaining an exception's own stack, for which a trace stores no decisions."""

from ingest.crash import Crash
from ingest.grouping.rules import Rules
from ingest.grouping.signature import Decision
from ingest.grouping.walk import walk


def exception_decisions(crash: Crash, rules: Rules) -> list[Decision]:
    """Say why the signature kept or skipped each of `Crash.exception_frames`."""
    if not crash.exception_frames:
        return []
    result = walk(crash, rules)
    kept = {part.call.position for part in result.parts}
    decisions = []
    for position in range(len(crash.exception_frames)):
        why = result.reasons.get(position)
        reason = f"This frame {why}." if why else "The signature was complete before this frame."
        decisions.append(Decision(position, position in kept, reason))
    return decisions
