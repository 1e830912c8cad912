"""What a crash's message adds to its stack: its gist, and the place of a check that failed."""

from ingest.crash import Crash, Kind
from ingest.grouping.libraries import is_system
from ingest.grouping.parts import By, Walk
from ingest.grouping.rules import IMPLIED_MESSAGES, VAGUE_MESSAGES, Fault
from ingest.grouping.text import messages
from ingest.grouping.text.checks import Place
from ingest.grouping.text.function_names import SWIFT_FAILURE
from ingest.grouping.text.gists import NO_GIST, Gist, gist_of, read_message


def message_of(crash: Crash, walk: Walk) -> Gist:
    """Return the gist by whose key two crashes say the same, whether or not it is signed."""
    if implied := _implied_message(walk):
        return implied
    message = read_message(crash.message)
    return message.gist_in_known_code if _is_in_known_code(crash, walk) else message.gist


def signed_message(crash: Crash, walk: Walk) -> Gist:
    """Return what goes into a native crash's key. Where no frame says where, the message does."""
    # The allocator describes one corruption in many ways, and a fault's message is an older one.
    if walk.is_specific and walk.fault is not Fault.ABORT:
        return NO_GIST
    gist = message_of(crash, walk)
    if not walk.is_specific and (panic := messages.panic_place(crash.message)):
        return gist.at(f"Panic at {panic}")
    top = crash.frames[0] if len(crash.frames) == 1 else None
    if gist.text and top and top.file and not top.function:  # Swift's fatal error, with no stack
        return gist.at(f"{top.file.rpartition('/')[2]}:{top.line or 0}")
    message = read_message(crash.message)
    if message.check and message.place and not walk.is_specific:
        return gist.at(message.place.file)
    return gist


def is_stock(gist: Gist) -> bool:
    """Whether countless bugs have this message."""
    return gist.text in VAGUE_MESSAGES or gist.text in IMPLIED_MESSAGES.values()


def check_place(crash: Crash, walk: Walk) -> str:
    """Identify the check that failed, as "pool.cc:9 size>0", or return "".

    Equal places are one check, whatever else the messages say. Unequal ones may be one too, since
    lines move between releases: that is why no signature holds the line.
    """
    message = read_message(crash.message)
    if not message.check or walk.fault is not Fault.ABORT:
        return ""
    place = message.place or _place_of_frames(walk)
    if not place:
        return ""
    check = message.check
    what = message.gist.key if check.passes_on_an_error else check.condition.replace(" ", "")
    return f"{place.file}:{place.line} {what}"


def _place_of_frames(walk: Walk) -> Place | None:
    for part in walk.parts:
        if part.call.is_accountable:
            frame = part.call.frame
            calls = (call for call in frame.inlined if call.function == part.call.function)
            source = next(calls, frame)
            return Place.in_file(source.file, source.line) if source.file and source.line else None
    return None


def _is_in_known_code(crash: Crash, walk: Walk) -> bool:
    """An OS's function raises errors for any caller, and only what they quote tells them apart."""
    if crash.kind is not Kind.NATIVE or not walk.is_conclusive:
        return False
    own = [part for part in walk.parts if part.by is not By.LIBRARY and not part.call.rule]
    return bool(own) and not is_system(own[0].call.frame)


def _implied_message(walk: Walk) -> Gist | None:
    """Return what the frames alone say, so that a copy that lacks the message signs the same."""
    for name in (call.name or "" for call in walk.reached()):
        if name.startswith(SWIFT_FAILURE):
            return gist_of(name)
        if name in IMPLIED_MESSAGES:
            return Gist.of_words(IMPLIED_MESSAGES[name])
    return None
