"""What forbids a join, however well two stacks align."""

from ingest.grouping.matching.outline import Outline
from ingest.grouping.rules import Fault


def objection(new: Outline, old: Outline) -> str | None:
    """Return why the two must stay apart, as a sentence."""
    if new.kind != old.kind:
        return "They are different kinds of crash."
    if new.message and old.message and new.message != old.message:
        return "Their messages differ."
    if new.is_relayed or old.is_relayed:
        return "One only raises again an error that arose elsewhere."
    if new.is_fragment or old.is_fragment:
        return None
    if new.fault != old.fault and {new.fault, old.fault} != {Fault.HEAP, ""}:
        return "The process died in different ways."
    if new.is_weak != old.is_weak:
        return "One has too little to go by."
    return None
