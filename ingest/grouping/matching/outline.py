"""What is compared of a crash: its top calls, and the facts that forbid a join."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

from ingest.crash import Crash, Kind, Platform
from ingest.grouping import sanitizers
from ingest.grouping.calls import MACHINERY, Call
from ingest.grouping.descent import STRIPPED_ABORT_DEPTH
from ingest.grouping.kills import kill_of
from ingest.grouping.kinds import heading_of
from ingest.grouping.libraries import is_driver, is_system
from ingest.grouping.message import check_place, signed_message
from ingest.grouping.parts import By, Part, Walk
from ingest.grouping.rules import Role
from ingest.grouping.signature import SignedStack
from ingest.grouping.text.paths import file_name
from ingest.grouping.threads import thread_that_may_count
from symbols.binaries.key_table import FunctionKey

MAX_CALLS = 16
MAX_TEXT = 200


class OutlineCall(NamedTuple):
    """Stored as a list, so a new field goes last and has a default."""

    #: Of its frame in the blamed stack. Inlined calls share their frame's.
    position: int
    #: As it goes into signatures; None unless it can be trusted.
    name: str | None = None
    library: str | None = None
    #: Many bugs pass through it, as through `memcpy`, an error helper or an accessor.
    is_general: bool = False
    is_system: bool = False
    #: The source file's name, without its folder.
    file: str | None = None
    line: int | None = None
    build: str | None = None
    #: Within the library. Where a report gives only `address`, it includes an unknown slide.
    offset: int | None = None
    address: int | None = None
    function_start: int | None = None
    #: The signature rests on it.
    is_signed: bool = False
    code_key: FunctionKey | None = None

    @property
    def location(self) -> int | None:
        return self.address if self.offset is None else self.offset


_CODE_KEY = OutlineCall._fields.index("code_key")


@dataclass(frozen=True)
class Outline:
    #: Top first, down to the thread's start or event loop, without machinery.
    calls: tuple[OutlineCall, ...] = ()
    #: The kind of crash, with an exception's type, a kill's reason or a sanitizer's error.
    kind: str = Kind.NATIVE.value
    fault: str = ""
    #: The family of the signal that a plain fault raised, if the report states it.
    signal: str = ""
    #: The gist of the message, where it counts.
    message: str = ""
    #: The file, line and condition of a check that failed.
    check: str = ""
    #: The worker thread, where it counts.
    thread: str = ""
    is_weak: bool = False
    #: The stack lacks its top.
    is_fragment: bool = False
    is_relayed: bool = False
    #: Every signed call matters: it is a recursion or an exception, or a project's pattern applied.
    is_exact: bool = False
    #: A backtrace that is not a phone's, and has neither build ids nor offsets into libraries.
    is_desktop: bool = False

    @cached_property
    def site(self) -> int | None:
        """The index of the first signed call that is particular to the bug, if there is one."""
        for index, call in enumerate(self.calls):
            if call.is_signed and not call.is_general:
                return index
        return None

    @property
    def site_name(self) -> str | None:
        site = self.site
        return None if site is None else self.calls[site].name

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(call.name for call in self.calls if call.name)

    @cached_property
    def stripped_calls(self) -> list[OutlineCall]:
        """The calls that the signature rests on whose code is stored, but has no name."""
        return [call for call in self.calls if call.is_signed and call.code_key and not call.name]

    @property
    def check_file(self) -> str:
        return self.check.partition(":")[0]

    def pack(self) -> dict[str, Any]:
        """Return it as JSON data, less whatever has its default value."""
        packed = {}
        for field in fields(self):
            if getattr(self, field.name) != field.default:
                packed[field.name] = getattr(self, field.name)
        packed["calls"] = [_without_trailing_defaults(call) for call in self.calls]
        return packed

    @classmethod
    def unpack(cls, packed: dict[str, Any]) -> "Outline":
        calls = tuple(_unpack_call(values) for values in packed.get("calls", ()))
        return cls(**{**packed, "calls": calls})


def outline_of(stack: SignedStack) -> Outline:
    crash, result, signature, kind = stack.crash, stack.walk, stack.signature, _kind(stack)
    calls = tuple(_outline_call(call, result) for call in _telling_calls(crash, result))
    has_own_rule = any(stack.rules.is_own(call.rule) for call in result.reached())
    return Outline(
        calls=calls,
        kind=kind,
        fault=result.fault.value if result.fault else "",
        signal=_signal_family(crash) if kind == Kind.NATIVE and not result.fault else "",
        message=_message(crash, result),
        check=check_place(crash, result),
        thread=thread_that_may_count(crash) if signature.weak else "",
        is_weak=signature.weak,
        is_fragment=result.is_fragment,
        is_relayed=result.is_relayed,
        is_exact=crash.kind is Kind.EXCEPTION or result.is_cycle or has_own_rule,
        is_desktop=_is_desktop(crash, calls),
    )


def _kind(stack: SignedStack) -> str:
    crash = stack.crash
    if crash.sanitizer_error:
        return " ".join([crash.sanitizer_error, *sanitizers.key_lines(stack.racing)])
    if crash.kind is Kind.NATIVE and not kill_of(crash):
        return Kind.NATIVE.value
    return str(heading_of(crash, stack.walk).label)


def _message(crash: Crash, result: Walk) -> str:
    if crash.sanitizer_error:
        return ""
    if crash.kind is not Kind.NATIVE or kill_of(crash):
        return heading_of(crash, result).message.key
    return signed_message(crash, result).key


def _signal_family(crash: Crash) -> str:
    if crash.is_memory_fault:
        return "SIGSEGV"
    # There, the compiler's own trap is an illegal instruction.
    if crash.signal == "SIGILL" and (crash.arch or "").startswith("x86"):
        return "SIGTRAP"
    return crash.signal or ""


def _is_desktop(crash: Crash, calls: Sequence[OutlineCall]) -> bool:
    if any(call.build or call.offset is not None for call in calls):
        return False
    # Unnamed code on an unknown platform may be a phone's, and gives nothing else to go by.
    if crash.platform is None:
        return all(call.name for call in calls)
    return crash.platform is Platform.LINUX


def _telling_calls(crash: Crash, result: Walk) -> list[Call]:
    calls = result.calls[result.handlers :]
    if result.parts and (crash.kind is Kind.HANG or kill_of(crash) or crash.sanitizer_error):
        # What the app was waiting for, or a sanitizer's own `memcpy`, says nothing.
        calls = [call for call in calls if call.position >= result.parts[0].call.position]
    # A driver's calls have names only where the signature needs them.
    drivers = {p.call.position: p.call for p in result.parts if is_driver(p.call.frame)}
    telling: list[Call] = []
    for call in (drivers.get(call.position, call) for call in calls):
        if call.role is Role.ROOT or len(telling) == MAX_CALLS:
            break
        if call.role in MACHINERY or not call.is_located:
            continue
        if _part(call, result) or not (telling and _continues(call, telling[-1])):
            telling.append(call)
    return telling


def _continues(call: Call, callee: Call) -> bool:
    """Builds differ in how many calls a recursion or a system's unnamed code takes."""
    if call.name or callee.name:
        return call.name == callee.name
    return call.frame.module == callee.frame.module and is_system(call.frame)


def _part(call: Call, result: Walk) -> Part | None:
    return next((part for part in reversed(result.parts) if part.call is call), None)


def _outline_call(call: Call, result: Walk) -> OutlineCall:
    frame = call.frame
    part = _part(call, result)
    if part:
        is_general = bool(call.rule) or part.by is By.LIBRARY
    else:
        is_passed = any(call.position < signed.call.position for signed in result.parts)
        is_general = bool(call.rule) or is_passed or (is_system(frame) and not call.name)
    source = next((each for each in frame.inlined if each.function == call.function), frame)
    # A stripped twin's signature goes deeper than one with names.
    is_near_top = bool(result.parts) and (
        call.position < result.parts[0].call.position + STRIPPED_ABORT_DEPTH
    )
    return OutlineCall(
        position=call.position,
        name=call.name and call.name[:MAX_TEXT],
        library=frame.module and frame.module[:MAX_TEXT],
        is_general=is_general,
        is_system=is_system(frame),
        file=source.file and file_name(source.file)[:MAX_TEXT],
        line=source.line,
        build=call.build,
        offset=frame.image_offset,
        address=frame.address if frame.image_offset is None else None,
        function_start=frame.function_start,
        is_signed=part is not None,
        code_key=frame.code_key if part or is_near_top else None,
    )


def _unpack_call(values: list[Any]) -> OutlineCall:
    if len(values) > _CODE_KEY and values[_CODE_KEY]:
        values[_CODE_KEY] = FunctionKey(*values[_CODE_KEY])
    return OutlineCall(*values)


def _without_trailing_defaults(call: OutlineCall) -> list[Any]:
    values = list(call)
    while values[-1] is None or values[-1] is False:
        values.pop()
    return values
