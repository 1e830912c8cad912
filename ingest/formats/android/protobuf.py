"""Android 12's binary tombstone: a tombstone_NN.pb file, or what ApplicationExitInfo hands over."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

from google.protobuf.message import DecodeError, Message

from ingest.crash import Crash, Frame, Thread
from ingest.formats.android.crash_details import detail_line
from ingest.formats.android.fingerprints import set_fingerprint
from ingest.formats.android.header import new_crash
from ingest.formats.android.protobuf_log import log_entries
from ingest.formats.android.translation import Guest, guest_title, use_guest
from ingest.formats.fields.frames import hex_id, mapped_frame, name_frame
from ingest.formats.fields.identity import android_identity
from ingest.formats.fields.log import set_log
from ingest.formats.fields.partial import mark_partial
from ingest.formats.fields.times import set_time
from ingest.formats.limits import MAX_LOG_LINES, ReportLimits
from symbols.base.text import storable

#: The fields that are read, by their numbers on the wire. A type in a list is repeated. Text is
#: declared as bytes, because a device can write a string that is not UTF-8.
SCHEMA: dict[str, dict[int, tuple[str, str | list[str]]]] = {
    "Tombstone": {
        1: ("arch", "uint64"),
        2: ("fingerprint", "bytes"),
        4: ("time", "bytes"),
        5: ("pid", "uint32"),
        6: ("tid", "uint32"),
        9: ("command", ["bytes"]),
        10: ("signal", "Signal"),
        14: ("abort_message", "bytes"),
        15: ("causes", ["Cause"]),
        16: ("threads", ["ThreadEntry"]),
        18: ("log_buffers", ["LogBuffer"]),
        21: ("details", ["Detail"]),
        22: ("page_size", "uint32"),
        24: ("guest_arch", "uint64"),
        25: ("guest_threads", ["ThreadEntry"]),
    },
    "Signal": {
        2: ("name", "bytes"),
        4: ("code", "bytes"),
        8: ("has_address", "bool"),
        9: ("address", "uint64"),
    },
    "Detail": {1: ("name", "bytes"), 2: ("value", "bytes")},
    "Cause": {1: ("text", "bytes"), 2: ("memory_error", "MemoryError")},
    "MemoryError": {3: ("heap", "Allocation")},
    "Allocation": {
        3: ("allocating_tid", "uint64"),
        4: ("allocation", ["Frame"]),
        5: ("freeing_tid", "uint64"),
        6: ("deallocation", ["Frame"]),
    },
    "ThreadEntry": {1: ("tid", "uint32"), 2: ("thread", "Thread")},
    "Thread": {2: ("name", "bytes"), 3: ("registers", ["Register"]), 4: ("frames", ["Frame"])},
    "Register": {1: ("name", "bytes"), 2: ("value", "uint64")},
    "Frame": {
        1: ("pc", "uint64"),
        4: ("function", "bytes"),
        5: ("offset", "uint64"),
        6: ("path", "bytes"),
        8: ("build_id", "bytes"),
    },
    "LogBuffer": {2: ("messages", ["LogMessage"])},
    "LogMessage": {
        1: ("time", "bytes"),
        2: ("pid", "uint32"),
        3: ("tid", "uint32"),
        4: ("priority", "uint32"),
        5: ("tag", "bytes"),
        6: ("text", "bytes"),
    },
}
ARCHITECTURES = {0: "arm", 1: "arm64", 2: "x86", 3: "x86_64", 4: "riscv64"}
#: There is no magic number. Field 1 comes first, or field 2 on 32-bit ARM, which is the default.
OPENING = re.compile(rb"\x08[\x00-\x07]|\x12")


def read(data: bytes, limits: ReportLimits) -> Crash | None:
    if not OPENING.match(data):
        return None
    tombstone: Any = _tombstone_class()()
    is_whole = False
    with suppress(DecodeError):  # the fields before the damage stay in the message
        tombstone.MergeFromString(data)
        is_whole = True
    if not (tombstone.tid and tombstone.signal.name.startswith(b"SIG")):
        return None
    crash = _crash(tombstone, limits)
    if not is_whole:
        mark_partial(crash, "The file is cut off or damaged.")
    return crash


@cache
def _tombstone_class() -> type[Message]:
    # Here, so that a server which gets no such file does not load the native library.
    from google.protobuf import descriptor_pb2, message_factory
    from google.protobuf.descriptor_pool import DescriptorPool

    field_type = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="tombstone.proto", syntax="proto3")
    for message_name, fields in SCHEMA.items():
        message = file.message_type.add(name=message_name)
        for number, (name, declared) in fields.items():
            field = message.field.add(name=name, number=number, label=field_type.LABEL_OPTIONAL)
            if isinstance(declared, list):
                field.label, declared = field_type.LABEL_REPEATED, declared[0]
            if declared in SCHEMA:
                field.type, field.type_name = field_type.TYPE_MESSAGE, f".{declared}"
            else:
                field.type = field_type.Type.Value(f"TYPE_{declared.upper()}")
    pool = DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Tombstone"))


def _crash(tombstone: Any, limits: ReportLimits) -> Crash:
    crash = new_crash("tombstone-proto")
    crash.arch = ARCHITECTURES.get(tombstone.arch)
    crash.page_size = tombstone.page_size or None
    crash.pid, crash.tid = tombstone.pid, tombstone.tid
    crash.process = _text(tombstone.command[0]) if tombstone.command else None
    crash.signal, crash.code = _text(tombstone.signal.name), _text(tombstone.signal.code)
    crash.fault_address = tombstone.signal.address if tombstone.signal.has_address else None
    crash.message = _text(tombstone.abort_message)
    set_fingerprint(crash, _text(tombstone.fingerprint))
    set_time(crash, _text(tombstone.time))
    crash.identity = android_identity(crash)
    set_log(crash, log_entries(tombstone), is_brief=limits.is_brief)
    for cause in tombstone.causes:
        _add_cause(crash, cause)
    for detail in tombstone.details[:MAX_LOG_LINES]:
        crash.log.append(detail_line(_text(detail.name), _text(detail.value)))
    _add_threads(crash, tombstone, limits)
    _add_guest_threads(crash, tombstone, limits)
    return crash


def _add_threads(crash: Crash, tombstone: Any, limits: ReportLimits) -> None:
    for entry in sorted(tombstone.threads, key=lambda entry: entry.tid):
        thread = entry.thread
        if entry.tid == tombstone.tid:
            crash.thread_name, crash.frames = _text(thread.name), _frames(thread.frames)
            crash.registers = _registers(thread)
        elif thread.frames:
            frames = [] if limits.is_brief else _frames(thread.frames)
            crash.threads.append(Thread(f"{_text(thread.name)} ({entry.tid})", frames))


def _add_guest_threads(crash: Crash, tombstone: Any, limits: ReportLimits) -> None:
    if not tombstone.guest_threads:
        return
    arch = ARCHITECTURES.get(tombstone.guest_arch)
    names = {entry.tid: _text(entry.thread.name) for entry in tombstone.threads}
    for entry in sorted(tombstone.guest_threads, key=lambda entry: entry.tid):
        thread = entry.thread
        if entry.tid == tombstone.tid:
            use_guest(crash, Guest(arch, _frames(thread.frames), _registers(thread)))
        elif thread.frames:
            frames = [] if limits.is_brief else _frames(thread.frames)
            title = f"{names.get(entry.tid, 'Thread')} ({entry.tid})"
            crash.threads.append(Thread(guest_title(title), frames))


def _registers(thread: Any) -> dict[str, int]:
    return {_text(register.name): register.value for register in thread.registers}


def _add_cause(crash: Crash, cause: Any) -> None:
    crash.causes.append(_text(cause.text))
    heap = cause.memory_error.heap
    for name, frames in (
        (f"deallocated by thread {heap.freeing_tid}", heap.deallocation),
        (f"allocated by thread {heap.allocating_tid}", heap.allocation),
    ):
        if frames:
            crash.heap_stacks.append(Thread(name, _frames(frames)))


def _frames(entries: Any) -> list[Frame]:
    frames = []
    for entry in entries:
        frame = name_frame(mapped_frame(_text(entry.path), entry.pc), _text(entry.function))
        frame.function_offset = entry.offset if entry.function else None
        frame.build_id = hex_id(_text(entry.build_id))
        frames.append(frame)
    return frames


def _text(data: bytes) -> str:
    return storable(data).strip()
