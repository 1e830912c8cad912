"""What is compared of a crash: its top calls, and the facts that forbid a join."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from ingest.crash import Crash, Kind
from ingest.grouping import sanitizers
from ingest.grouping.calls import MACHINERY, Call
from ingest.grouping.kinds import termination_label
from ingest.grouping.libraries import is_system
from ingest.grouping.parts import Walk
from ingest.grouping.rules import Fault, Rules
from ingest.grouping.signature import ComputedSignature
from ingest.grouping.text import messages
from ingest.grouping.walk import STRIPPED_ABORT_DEPTH, walk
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


@dataclass(frozen=True, slots=True)
class Outline:
    #: Top first, without machinery.
    calls: tuple[OutlineCall, ...] = ()
    #: The kind of crash, with an exception's type, a kill's reason or a sanitizer's error.
    kind: str = Kind.NATIVE.value
    fault: str = ""
    #: The words of the masked message, where it counts.
    message: str = ""
    is_weak: bool = False
    #: The stack lacks its top.
    is_fragment: bool = False
    is_relayed: bool = False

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


def outline_of(resolved: Crash, signature: ComputedSignature, rules: Rules) -> Outline:
    crash = sanitizers.as_signal(resolved)
    result = walk(crash, rules)
    message = messages.masked(crash.message)
    if result.is_specific and result.fault is not Fault.ABORT:
        message = ""
    return Outline(
        calls=tuple(_outline_call(call, result) for call in _telling_calls(result))[:MAX_CALLS],
        kind=_kind(crash),
        fault=result.fault.value if result.fault else "",
        message=messages.key_words(message),
        is_weak=signature.weak,
        is_fragment=result.is_fragment,
        is_relayed=result.is_relayed,
    )


def _kind(crash: Crash) -> str:
    if crash.kind is Kind.EXCEPTION:
        return f"{crash.kind} {crash.exception}"
    return crash.sanitizer_error or termination_label(crash) or crash.kind.value


def _telling_calls(result: Walk) -> Iterator[Call]:
    for call in result.calls[result.handlers :]:
        if call.role not in MACHINERY and call.is_located:
            yield call


def _outline_call(call: Call, result: Walk) -> OutlineCall:
    frame = call.frame
    inferred = frame.candidates[0] if len(frame.candidates) == 1 else None
    is_signed = any(part.call is call for part in result.parts)
    # A stripped twin's signature goes deeper than one with names.
    is_near_top = bool(result.parts) and (
        call.position < result.parts[0].call.position + STRIPPED_ABORT_DEPTH
    )
    return OutlineCall(
        position=call.position,
        name=call.name and call.name[:MAX_TEXT],
        library=frame.module and frame.module[:MAX_TEXT],
        is_general=call.rule is not None,
        is_system=is_system(frame),
        file=frame.file and PureWindowsPath(frame.file).name[:MAX_TEXT],
        line=frame.line,
        build=frame.build_id or inferred,
        offset=frame.image_offset,
        address=frame.address if frame.image_offset is None else None,
        function_start=frame.function_start,
        is_signed=is_signed,
        code_key=frame.code_key if is_signed or is_near_top else None,
    )


def _unpack_call(values: list[Any]) -> OutlineCall:
    call = OutlineCall(*values)
    return call._replace(code_key=FunctionKey(*call.code_key)) if call.code_key else call


def _without_trailing_defaults(call: OutlineCall) -> list[Any]:
    values = list(call)
    while values[-1] is None or values[-1] is False:
        values.pop()
    return values
