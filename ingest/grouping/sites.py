"""A crash's site: the line or instruction of the app's own code at which it went wrong.

The built-in rules alone find it, so a project's patterns never change a site.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ingest.crash import Addressing, Crash, Frame, FrameStatus, InlinedCall, Kind, Language
from ingest.grouping.calls import MACHINERY, PAGE_MASK, Call, calls_of
from ingest.grouping.libraries import is_system
from ingest.grouping.parts import Walk
from ingest.grouping.rules import Fault, Role, Rules
from ingest.grouping.scans import without_guesses
from ingest.grouping.signature import SignedStack, hash_lines
from ingest.grouping.text.managed_names import without_package
from ingest.grouping.text.paths import file_name
from ingest.grouping.titles import MAX_TITLE
from ingest.grouping.walk import walk, walk_access

# "acme::rt::" in acme::rt::Session::run
_NAMESPACES = re.compile(r"^(?:[a-z_]\w*::)+")
_ARM64_INSTRUCTION = 4


@dataclass(frozen=True, slots=True)
class Site:
    """A site has up to three keys, since reports say different things about it."""

    title: str
    #: By the offset in its function, or else by its address. Every site has this key.
    offset_key: str
    #: By its file and line.
    line_key: str = ""
    #: By the offset that a stored build gave for the line. It holds when only the line moves.
    code_key: str = ""

    @property
    def keys(self) -> list[str]:
        """The surest first."""
        return [key for key in (self.code_key, self.line_key, self.offset_key) if key]


@dataclass(frozen=True, slots=True)
class _Location:
    """Where one call was in its function."""

    title: str
    offset: str
    line: str = ""
    is_from_a_build: bool = False


def site_of(stack: SignedStack) -> Site:
    """A stack with no frame of the app's has a single site."""
    crash, signature, result = stack.crash, stack.signature, _built_in_walk(stack)
    own = _own_calls(result)
    if not own:
        texts = sorted({part.text for part in result.parts})
        return Site(signature.title, _key("stack", *texts or [signature.key]))
    locations = [_location(crash, result.calls, call) for call in own]
    callee = _system_callee(result, own[0])
    caller = _caller(result, own[0]) if _faulted_itself(crash, result, own[0]) else ""
    labels = [callee, *(location.title for location in locations[:3]), caller]
    title = " from ".join(filter(None, labels))[:MAX_TITLE]
    return _site(title, locations, crash.arch or "", around=f"{callee} {caller}")


def _built_in_walk(stack: SignedStack) -> Walk:
    built_in = Rules.default()
    if stack.crash.sanitizer_error:
        return walk_access(calls_of(stack.crash, built_in))
    return stack.walk if stack.rules is built_in else walk(stack.crash, built_in)


def _site(title: str, locations: list[_Location], arch: str, around: str) -> Site:
    offsets = [location.offset for location in locations]
    lines = [location.line for location in locations]
    if not all(lines):
        return Site(title, _key("offset", around, *offsets))
    is_from_builds = all(location.is_from_a_build for location in locations)
    code_key = _key("code", around, arch, *offsets) if is_from_builds else ""
    return Site(title, _key("offset", around, *offsets), _key("line", around, *lines), code_key)


def _own_calls(result: Walk) -> list[Call]:
    """Return the app's top call. After an abort, add the callers that the signature needed."""
    if result.is_cycle or not result.parts:
        return []
    kept = [part.call for part in result.parts if _is_own(part.call)]
    if kept:
        return kept if result.fault is Fault.ABORT else kept[:1]
    for call in _calls_below(result, result.parts[-1].call):
        if _is_own(call):
            return [] if call.name == "main" else [call]
    return []


def _is_own(call: Call) -> bool:
    return call.rule is None and call.is_located and not is_system(call.frame)


def _calls_below(result: Walk, callee: Call) -> list[Call]:
    below: list[Call] = []
    is_below = False
    for call in without_guesses(result.calls):
        if is_below and call.role is Role.ROOT:
            break
        if is_below:
            below.append(call)
        is_below = is_below or call is callee
    return below


def _system_callee(result: Walk, own: Call) -> str:
    """Name the OS's function that crashed, where the signature ended above the app's code."""
    if any(part.call is own for part in result.parts):
        return ""
    last = result.parts[-1].call
    return last.name or last.frame.module or ""


def _faulted_itself(crash: Crash, result: Walk, own: Call) -> bool:
    """Such a function may be an accessor, which only shows the bad pointer that it was given."""
    if crash.kind is not Kind.NATIVE or result.fault or result.parts[0].call is not own:
        return False
    above = [call for call in result.calls[result.handlers :] if call.position < own.position]
    return bool(crash.sanitizer_error) or not any(is_system(call.frame) for call in above)


def _caller(result: Walk, own: Call) -> str:
    """Name the function that called it, if that is the app's too. Its line does not count."""
    for call in _calls_below(result, own):
        if call.role in MACHINERY or call.role is Role.GENERAL:
            continue
        if call.frame.language or is_system(call.frame) or not call.is_located:
            break
        return _NAMESPACES.sub("", call.name) if call.name else _unnamed_function(call.frame)
    return ""


def _unnamed_function(frame: Frame) -> str:
    offset = frame.image_offset if frame.function_start is None else frame.function_start
    if offset is None:
        return f"{frame.module}+…{(frame.address or 0) & PAGE_MASK:03x}"
    return f"{frame.module}+{offset:#x}"


def _location(crash: Crash, calls: Sequence[Call], call: Call) -> _Location:
    frame, source = call.frame, _source(calls, call)
    if not (call.name or frame.language):
        return _unnamed_location(crash, call)
    name = call.name or frame.function or "an anonymous function"
    label = without_package(name) if frame.language else name
    offset = _in_call(crash, call, frame.function_offset)
    lasting = _NAMESPACES.sub("", name)
    if not source.line:
        title = label if offset is None else f"{label}+{frame.function_offset}"
        return _Location(title, f"{lasting}+{offset}")
    file = file_name(source.file or "")
    place = f"{file}:{source.line}" if file else f"line {source.line}"
    if frame.language is Language.JAVASCRIPT and frame.column and not call.name:
        place += f":{frame.column}"
    # The file tells functions of one name apart, so a rename of their namespace changes nothing.
    line = f"{name.rpartition('::')[2]} {place}"
    if offset is None:
        return _Location(f"{label} at {place}", line, line)
    # An inlined call's offset counts from the function that holds it.
    holder = "" if source is frame else f" in {_NAMESPACES.sub('', frame.function or '')}"
    is_from_a_build = frame.status in (FrameStatus.RESOLVED, FrameStatus.INFERRED)
    return _Location(f"{label} at {place}", f"{lasting}{holder}+{offset}", line, is_from_a_build)


def _unnamed_location(crash: Crash, call: Call) -> _Location:
    frame = call.frame
    offset = _in_call(crash, call, frame.image_offset)
    if offset is None:
        return _Location(_unnamed_function(frame), call.place)
    return _Location(
        f"{frame.module}+{frame.image_offset:#x}", f"{frame.build_id or frame.module}+{offset:x}"
    )


def _source(calls: Sequence[Call], call: Call) -> Frame | InlinedCall:
    """Return what has the file and line of a call, which may be inlined into its frame."""
    siblings = [each for each in calls if each.position == call.position]
    sources: list[Frame | InlinedCall] = [*call.frame.inlined, call.frame]
    pairs = zip(reversed(siblings), reversed(sources), strict=False)
    return next((source for each, source in pairs if each is call), call.frame)


def _in_call(crash: Crash, call: Call, offset: int | None) -> int | None:
    """Move a return address into its call instruction, which is where a tombstone has it."""
    if offset is None or call.position == 0 or crash.addressing is Addressing.ELF:
        return offset
    return offset - (_ARM64_INSTRUCTION if crash.arch == "arm64" else 1)


def _key(*texts: str) -> str:
    return hash_lines(list(texts))
