"""The JSON of an MXDiagnosticPayload, or of one MXCrashDiagnostic."""

import re
from collections.abc import Iterator

from ingest.crash import Addressing, Crash, Frame, Platform, Thread
from ingest.formats.apple import header
from ingest.formats.fields.architectures import architecture
from ingest.formats.fields.frames import hex_id
from ingest.formats.fields.os_versions import set_os
from ingest.formats.fields.partial import mark_partial
from ingest.formats.fields.times import set_time
from ingest.formats.unwrap import Document
from ingest.formats.unwrap.embedded_json import Node

KEYS = ("crashDiagnostics", "callStackTree", "timeStampEnd")

#: Darwin's numbers, which are not Linux's.
SIGNALS = {
    4: "SIGILL",
    5: "SIGTRAP",
    6: "SIGABRT",
    7: "SIGEMT",
    8: "SIGFPE",
    9: "SIGKILL",
    10: "SIGBUS",
    11: "SIGSEGV",
    12: "SIGSYS",
    13: "SIGPIPE",
    15: "SIGTERM",
}
EXCEPTIONS = {
    1: "EXC_BAD_ACCESS",
    2: "EXC_BAD_INSTRUCTION",
    3: "EXC_ARITHMETIC",
    5: "EXC_SOFTWARE",
    6: "EXC_BREAKPOINT",
    10: "EXC_CRASH",
    11: "EXC_RESOURCE",
    12: "EXC_GUARD",
}
# 0x10 is not in any region.     0x16fe03ff8 is in 0x16fe00000-0x16fe04000
REGION = re.compile(r"(?P<address>0x[0-9a-f]{1,16}|0) is (?:not )?in ")
#: No offset is this large, and no 64-bit image is loaded lower.
LOWEST_LOAD_ADDRESS = 1 << 32


def read(document: Document) -> Iterator[Crash]:
    """Read payloads, and diagnostics that stand alone. Each payload precedes its diagnostics."""
    listed: set[int] = set()
    for report in document.objects:
        node = report.node
        diagnostics = list(node["crashDiagnostics"])
        listed.update(id(diagnostic.value) for diagnostic in diagnostics)
        metadata = node["diagnosticMetaData"]
        if (metadata["signal"] or metadata["exceptionType"]) and id(node.value) not in listed:
            diagnostics = [node]
        for diagnostic in filter(None, diagnostics):
            crash = _crash(diagnostic)
            set_time(crash, node["timeStampEnd"].text)
            if not report.is_whole:
                mark_partial(crash, "The payload's JSON is cut off.")
            yield crash


def _crash(diagnostic: Node) -> Crash:
    crash = Crash("metrickit", Addressing.LOADED, Platform.APPLE)
    metadata = diagnostic["diagnosticMetaData"]
    set_os(crash, metadata["osVersion"].text)
    crash.arch = architecture(metadata["platformArchitecture"].text)
    crash.device = metadata["deviceType"].text
    crash.app_version = header.app_version(
        metadata["appVersion"].text, metadata["appBuildVersion"].text
    )
    _set_fault(crash, metadata)
    stacks = list(diagnostic["callStackTree"]["callStacks"])
    for number, stack in enumerate(stacks):
        frames = _frames(stack)
        if (stack["threadAttributed"] or len(stacks) == 1) and not crash.frames:
            crash.frames = frames
        elif frames:
            crash.threads.append(Thread(header.thread_title(number, None), frames))
    return crash


def _set_fault(crash: Crash, metadata: Node) -> None:
    crash.signal = SIGNALS.get(metadata["signal"].number or 0)
    crash.exception = EXCEPTIONS.get(metadata["exceptionType"].number or 0)
    crash.message = (
        metadata["objectiveCexceptionReason"]["composedMessage"].text
        or metadata["exceptionReason"]["composedMessage"].text
    )
    if reason := metadata["terminationReason"].text:
        crash.causes.append(reason)
    if crash.exception == "EXC_BAD_ACCESS":
        crash.code = header.ACCESS_CODES.get(str(metadata["exceptionCode"].number))
        if region := REGION.match(metadata["virtualMemoryRegionInfo"].text or ""):
            crash.fault_address = int(region["address"], 16)


def _frames(stack: Node) -> list[Frame]:
    """The root is the top frame, and each frame holds its caller."""
    frames = []
    pending = list(stack["callStackRootFrames"])[::-1]
    while pending:
        entry = pending.pop()
        frames.append(_frame(entry))
        pending += list(entry["subFrames"])[:1]
    return frames


def _frame(entry: Node) -> Frame:
    address, offset = entry["address"].number, entry["offsetIntoBinaryTextSegment"].number
    if offset and offset >= LOWEST_LOAD_ADDRESS:  # before iOS 16, this field held the load address
        offset = address - offset if address and address >= offset else None
    build_id = hex_id(entry["binaryUUID"].text)
    return Frame(
        module=entry["binaryName"].text,
        build_id=build_id,
        address=address,
        image_offset=offset if build_id else None,
    )
