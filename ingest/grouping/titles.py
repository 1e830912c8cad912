"""The title and summary of a signature."""

from dataclasses import replace

from ingest.grouping.calls import HASHED_NAME, Call
from ingest.grouping.libraries import is_driver, is_system
from ingest.grouping.parts import By, Part, Walk
from ingest.grouping.rules import Fault, Role
from ingest.grouping.text.managed_names import without_package

MAX_TITLE = 200
MAX_NAME = 80
MAX_MESSAGE = 90

_FAULTS = {Fault.ABORT: "Abort", Fault.HEAP: "Allocator crash", Fault.OVERFLOW: "Stack overflow"}


def title(walk: Walk, message: str, signal: str, thread: str) -> str:
    if message:
        where = _place(_without_helpers(walk)) if walk.is_specific else _calling_library(walk)
        text = ": ".join(filter(None, [where, _clip(message, MAX_MESSAGE)]))
    else:
        text = _title_of_frames(walk, signal)
    if thread:
        text += f", on thread {_clip(thread, MAX_NAME)}"
    return _clip(text, MAX_TITLE)


def _without_helpers(walk: Walk) -> Walk:
    """Beside a message, the helper that reported it only takes up room."""
    parts = [part for part in walk.parts if part.call.role is not Role.PREFIX]
    return replace(walk, parts=parts or walk.parts)


def _title_of_frames(walk: Walk, signal: str) -> str:
    what = _FAULTS[walk.fault] if walk.fault else signal or "Crash"
    if not walk.parts:
        return f"{what} with no stack"
    if not walk.is_specific and any(call.frame.is_in_translator for call in walk.reached()):
        return f"{what} in translated code"
    if all(part.is_machinery for part in walk.parts):
        return _title_of_machinery(walk, what)
    return f"{what} in {_place(walk)}" if walk.fault else _place(walk)


def _title_of_machinery(walk: Walk, what: str) -> str:
    """Name at most a library, since the functions are those of countless other crashes."""
    last = walk.parts[0].call
    if last.role is Role.ROOT and not walk.fault:
        return _place(walk)  # Nothing lies above it, so the fault is in this very frame.
    library = _calling_library(walk)
    if not library and walk.fault is not Fault.ABORT and last.role is not Role.CUT:
        library = _clip(last.frame.module or "", MAX_NAME)
    return f"{what} in {library}" if library else f"{what} with no specific frame"


def _place(walk: Walk) -> str:
    where = _cycle(walk) if walk.is_cycle else _where(walk)
    if walk.is_fragment:
        return f"code called by {where}" if walk.fault else f"Crash under {where}"
    return where


def _calling_library(walk: Walk) -> str:
    """Name the app's library that stands in for a specific frame, if one does."""
    for part in walk.parts:
        if part.by is By.LIBRARY and part.call.name:
            return _label(part)
    return ""


def kind_title(walk: Walk, what: str, message: str) -> str:
    """Write the title of an exception or a hang, such as "IOException in Cart.save"."""
    text = _clip(what, MAX_NAME)
    if walk.parts:
        text += f" in {_cycle(walk) if walk.is_cycle else own_place(walk)}"
    elif not message:
        text += " with no stack"
    return _clip(f"{text}: {_clip(message, MAX_MESSAGE)}" if message else text, MAX_TITLE)


def summary(walk: Walk, *, has_message: bool, is_weak: bool) -> str:
    """Say in a sentence or two what the crashes of this signature have in common."""
    if not (walk.parts or has_message):
        return "The report has no stack and no message, so these crashes may be unrelated."
    names = ", ".join(dict.fromkeys(_label(part) for part in walk.parts))
    text = f"Grouped by {'the recursion through ' if walk.is_cycle else ''}{names}"
    text += " and the message." if has_message else "."
    if not walk.parts:
        text = "Grouped by the message alone, because the report has no stack."
    if walk.awaits_a_build:
        text += f" {_what_is_missing(walk)}"
    return f"{text} {_weakness(walk)}, so these crashes may be unrelated." if is_weak else text


def _what_is_missing(walk: Walk) -> str:
    if any(part.call.frame.language for part in walk.parts):
        return "The names may be obfuscated until the R8 mapping is uploaded."
    return "Addresses stand in for missing names until the build is uploaded."


def _weakness(walk: Walk) -> str:
    if walk.is_fragment:
        return "The top of the stack is missing"
    if walk.is_relayed:
        return "The error arose elsewhere and was raised again here"
    return "No frame is specific to one bug"


def main_part(walk: Walk) -> Part | None:
    """Return the part that says most about where the bug is."""
    if walk.is_cycle:
        return walk.parts[0]
    libraries = (part for part in walk.parts if part.by is not By.NAME and not part.call.rule)
    return next(libraries, walk.parts[-1] if walk.parts else None)


def _cycle(walk: Walk) -> str:
    first, *others = dict.fromkeys(_label(part) for part in walk.parts)
    if len(others) > 1:
        return f"{first} and {len(others)} more"
    return " and ".join([first, *others])


def _where(walk: Walk) -> str:
    if not walk.parts:
        return ""
    parts = [part for part in walk.parts if part.by is By.LIBRARY or not part.is_machinery]
    first, last = (parts or walk.parts)[0], (parts or walk.parts)[-1]
    stripped = next((part.call for part in walk.parts if part.by is By.PLACE), None)
    if stripped and walk.is_specific:
        caller = _named_caller(walk, stripped)
        labels = [_label(first)] if first.call is not stripped else []
        return " from ".join([*labels, _address(stripped), *caller])
    if last.text.startswith(HASHED_NAME):
        return _label(first)
    is_entry = last.by is By.NAME and not is_driver(last.call.frame)
    if first.by is By.LIBRARY and is_entry and first.text == last.call.frame.module:
        return _label(last)  # the entry into a library says which library it is
    return " from ".join(dict.fromkeys([_label(first), _label(last)]))


def own_place(walk: Walk) -> str:
    """Name the app's own frame, without the framework's call that it made."""
    own = [part for part in walk.parts if not part.call.rule]
    if not own or not own[0].call.frame.language:
        return _label(own[0]) if own and own[0].by is By.NAME else _where(walk)
    return _label(next((part for part in own if part.call.name), own[0]))


def _named_caller(walk: Walk, callee: Call) -> list[str]:
    for call in walk.calls:
        is_own = not call.rule and not is_system(call.frame)
        if call.position > callee.position and call.name and is_own:
            return [_name(call.name)]
    return []


def _address(call: Call) -> str:
    frame = call.frame
    offset = frame.image_offset if frame.function_start is None else frame.function_start
    if not frame.module:
        return _name(frame.function) if frame.language and frame.function else "unnamed code"
    module = _clip(frame.module, MAX_NAME)
    return f"unnamed code in {module}" if offset is None else f"{module}+{offset:#x}"


def _label(part: Part) -> str:
    frame = part.call.frame
    if frame.language:
        return _name(without_package(part.call.name or frame.function or "an anonymous function"))
    if part.by is By.NAME:
        return _name(part.text)
    return _clip(frame.module or "unnamed code", MAX_NAME)


def _name(name: str) -> str:
    """Shorten a long name by its outer namespaces first."""
    while len(name) > MAX_NAME and name.count("::") > 1:
        name = name.partition("::")[2]
    return _clip(name, MAX_NAME)


def _clip(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"
