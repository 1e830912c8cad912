"""What forbids a join, however well two stacks align."""

from ingest.grouping.matching.outline import Outline
from ingest.grouping.rules import Fault


def objection(new: Outline, old: Outline) -> str | None:
    """Return why the two must stay apart, as a sentence."""
    if new.kind != old.kind:
        return "They are different kinds of crash."
    if messages_differ(new, old):
        return "Their messages differ."
    if new.check and old.check and new.check_file != old.check_file:
        return "The checks that failed are in different files."
    if new.is_relayed or old.is_relayed:
        return "One only raises again an error that arose elsewhere."
    if new.signal and old.signal and new.signal != old.signal:
        return "They ended with different signals."
    if new.is_fragment or old.is_fragment:
        return None
    if not _died_alike(new, old):
        return "The process died in different ways."
    if new.is_weak != old.is_weak:
        return "One has too little to go by."
    if new.thread != old.thread:
        return "They are on different threads, and have little else to go by."
    return None


def are_one_check(new: Outline, old: Outline) -> bool:
    return bool(new.check) and new.check == old.check


def messages_differ(new: Outline, old: Outline) -> bool:
    are_stated = bool(new.message and old.message)
    return are_stated and new.message != old.message and not are_one_check(new, old)


def sites_differ(new: Outline, old: Outline) -> bool:
    names = new.site_name, old.site_name
    return None not in names and names[0] != names[1]


def _died_alike(new: Outline, old: Outline) -> bool:
    faults = {new.fault, old.fault}
    if faults == {Fault.HEAP, Fault.ABORT}:
        # Where libc has no names, the allocator's abort looks like any other.
        return not (new.message or old.message)
    # A bad pointer may fault where it is used, or be caught where it is freed.
    return len(faults) == 1 or faults == {Fault.HEAP, ""}
