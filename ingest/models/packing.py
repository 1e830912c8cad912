"""Crashes as compact JSON for the database. Fields at their default are left out."""

import json
import re
import zlib
from dataclasses import MISSING, fields, replace
from functools import cache
from typing import Any

from ingest.crash import (
    Addressing,
    Crash,
    Frame,
    FrameStatus,
    Hint,
    HintKind,
    InlinedCall,
    Instruction,
    Kind,
    Language,
    Platform,
    Termination,
    Trust,
)
from ingest.grouping import is_system
from ingest.remapping import rename_exceptions
from ingest.resolution import with_feature
from symbols.binaries.key_table import FunctionKey

Packed = dict[str, Any]

#: What may differ between crashes that share a trace, besides their `Facts` and time.
_DETAILS = (
    "format",
    "process",
    "page_size",
    "thread_name",
    "signal",
    "exception",
    "code",
    "fault_address",
    "message",
    "causes",
    "suggested_os_name",
    "suggested_os_version",
    "partial",
    "notes",
)
#: Findings need these. The other registers are read from the upload when someone looks.
_KEY_REGISTERS = ("sp", "rsp", "esp", "pc", "rip", "eip")
#: Each stack, and the detail that holds its addresses as they were printed.
_STACKS = {"frames": "printed", "exception_frames": "thrown"}
# The target in "bl 0x104a3c900", but not the constant in "mov x1, #0x100000000"
_TARGET = re.compile(r"(?<![#$])\b0x[0-9a-f]+\b")
#: A number further than this from its instruction is no address in the same image.
_REACH = 1 << 28


def pack(crash: Crash) -> bytes:
    """Pack what resolving and signing need: no other threads, no log, and no time or ids."""
    crash = replace(crash, threads=[], heap_stacks=[], log=[], dump=None, tombstone_identity=None)
    packed = _changed(
        replace(crash, occurred_at=None, identity=None, install=None, device_maker=None)
    )
    for name in _STACKS:
        packed[name] = [_pack_frame(frame) for frame in getattr(crash, name)]
    if crash.racing_frames:
        packed["racing_frames"] = [_pack_frame(frame) for frame in crash.racing_frames]
    packed["instructions"] = [_changed(instruction) for instruction in crash.instructions]
    if crash.termination:
        packed["termination"] = _changed(crash.termination)
    # Paths, build ids and C++ names repeat so much that this takes a tenth of the room.
    return zlib.compress(json.dumps(packed, separators=(",", ":")).encode(), level=1)


def unpack(data: bytes | memoryview) -> Crash:
    packed = json.loads(zlib.decompress(data))
    converted: Packed = {
        "addressing": Addressing(packed["addressing"]),
        "platform": Platform(packed["platform"]) if "platform" in packed else None,
        "kind": Kind(packed.get("kind", Kind.NATIVE)),
        "frames": [_unpack_frame(frame) for frame in packed["frames"]],
        "exception_frames": [_unpack_frame(frame) for frame in packed["exception_frames"]],
        "racing_frames": [_unpack_frame(frame) for frame in packed.get("racing_frames", ())],
        "instructions": [Instruction(**instruction) for instruction in packed["instructions"]],
        "termination": _unpack_termination(packed),
    }
    return Crash(**packed | converted)


def pack_details(crash: Crash) -> Packed:
    """Pack what one occurrence has beyond its trace."""
    defaults = _defaults(Crash)
    details = {}
    for name in _DETAILS:
        value = getattr(crash, name)
        if value != defaults[name]:
            details[name] = value
    details["registers"] = {
        name: crash.registers[name] for name in _KEY_REGISTERS if name in crash.registers
    }
    frames = [*crash.frames, *crash.exception_frames]
    # The app's folder differs with every installation.
    details["paths"] = {f.module: f.path for f in frames if f.module and not is_system(f)}
    if crash.addressing is Addressing.LOADED or any(f.address != f.image_offset for f in frames):
        # These move with the load address, and so do the numbers in lldb's placeholder names.
        for name, key in _STACKS.items():
            details[key] = [
                [frame.address, None if frame.function else frame.raw_function]
                for frame in getattr(crash, name)
            ]
    if crash.log:
        details["log_lines"] = len(crash.log)
    if crash.heap_stacks:
        details["has_heap_stacks"] = True
    if crash.termination:
        details["termination"] = _changed(crash.termination)
    details["listing"] = [_changed(instruction) for instruction in crash.instructions]
    return {name: value for name, value in details.items() if value not in ([], {})}


def with_details(stack: Crash, details: Packed) -> Crash:
    """Turn a trace's crash into that of one occurrence."""
    defaults = _defaults(Crash)
    crash = replace(
        stack,
        registers=details.get("registers", {}),
        termination=_unpack_termination(details),
        **{name: details.get(name, defaults[name]) for name in _DETAILS},
    )
    rename_exceptions(crash)
    for name, key in _STACKS.items():
        frames = _own_frames(getattr(stack, name), details.get(key), details.get("paths", {}))
        setattr(crash, name, frames)
    if listing := details.get("listing"):
        crash.instructions = [with_feature(Instruction(**line), crash.arch) for line in listing]
    elif stack.frames and stack.frames[0].address and crash.frames[0].address:
        slide = crash.frames[0].address - stack.frames[0].address
        crash.instructions = [_moved(line, slide) for line in stack.instructions]
    return crash


def _own_frames(
    frames: list[Frame], printed: list[Any] | None, paths: dict[str | None, str | None]
) -> list[Frame]:
    printed = printed or [(frame.address, None) for frame in frames]
    return [
        replace(
            frame,
            address=address,
            raw_function=placeholder or frame.raw_function,
            path=frame.path if is_system(frame) else paths.get(frame.module, frame.path),
        )
        for frame, (address, placeholder) in zip(frames, printed, strict=True)
    ]


def _moved(line: Instruction, slide: int) -> Instruction:
    def move(match: re.Match[str]) -> str:
        number = int(match[0], 16)
        return hex(number + slide) if abs(number - line.address) < _REACH else match[0]

    if not slide:
        return line
    return replace(line, address=line.address + slide, text=_TARGET.sub(move, line.text))


def _pack_frame(frame: Frame) -> Packed:
    packed = _changed(frame)
    if frame.inlined:
        packed["inlined"] = [_changed(call) for call in frame.inlined]
    return packed


def _unpack_frame(packed: Packed) -> Frame:
    frame = Frame(**packed)
    frame.status = FrameStatus(frame.status)
    frame.language = frame.language and Language(frame.language)
    frame.trust = frame.trust and Trust(frame.trust)
    frame.code_key = frame.code_key and FunctionKey(*frame.code_key)
    frame.inlined = [InlinedCall(**call) for call in packed.get("inlined", ())]
    if frame.hints:
        frame.hints = tuple(Hint(HintKind(kind), text) for kind, text in frame.hints)
    return frame


def _unpack_termination(packed: Packed) -> Termination | None:
    return Termination(**packed["termination"]) if "termination" in packed else None


def _changed(value: Crash | Frame | InlinedCall | Instruction | Termination) -> Packed:
    """Return the fields that are not at their default."""
    kind: type = type(value)
    packed = {}
    for name, default in _defaults(kind).items():
        current = getattr(value, name)
        if current != default:
            packed[name] = current
    return packed


@cache
def _defaults(kind: type) -> dict[str, Any]:
    return {
        field.name: field.default if field.default_factory is MISSING else field.default_factory()
        for field in fields(kind)
    }
