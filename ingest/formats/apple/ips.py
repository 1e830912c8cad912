"""The .ips report of iOS 15, macOS 12 and later: a line of JSON metadata, then a JSON body."""

from collections.abc import Iterator

from ingest.crash import Addressing, Crash, Frame, Platform, Thread
from ingest.formats.apple import header
from ingest.formats.apple.frame_lines import parse_frame
from ingest.formats.apple.ips_images import UsedImages
from ingest.formats.apple.null_calls import restore_caller
from ingest.formats.apple.termination import set_termination
from ingest.formats.fields.architectures import architecture
from ingest.formats.fields.fatal_messages import fatal_message
from ingest.formats.fields.frames import module_name, name_frame, set_source
from ingest.formats.fields.identity import apple_identity
from ingest.formats.fields.os_versions import set_os
from ingest.formats.fields.partial import mark_partial
from ingest.formats.fields.threads import thread_title
from ingest.formats.fields.times import set_time
from ingest.formats.unwrap import Document
from ingest.formats.unwrap.document import JsonReport
from ingest.formats.unwrap.embedded_json import Node

KEYS = ("bug_type", "faultingThread", "usedImages", "procName")
CRASH_BUG_TYPE = "309"
MAX_NAMESPACE = 32
SIMULATED = (
    "This report is marked as simulated: the system recorded a fault, and the process ran on. "
    "It is not a crash."
)


def read(document: Document) -> Iterator[Crash]:
    for report, metadata in _bodies(document):
        body = report.node
        if _is_simulated(body, metadata):
            document.refusal = SIMULATED
        elif (body["bug_type"].text or metadata["bug_type"].text) in (CRASH_BUG_TYPE, None):
            crash = _crash(body, metadata, is_brief=document.is_brief)
            if not report.is_whole or not body["usedImages"]:
                mark_partial(crash, "The report's JSON is cut off or damaged.")
            yield crash


def simulated_pids(document: Document) -> set[int | None]:
    """Return the processes that survived. The text half of a Translated Report does not say so."""
    bodies = [(report.node, metadata) for report, metadata in _bodies(document)]
    return {body["pid"].number for body, metadata in bodies if _is_simulated(body, metadata)}


def _bodies(document: Document) -> Iterator[tuple[JsonReport, Node]]:
    """Yield each report's body, with the line of metadata above it."""
    metadata = Node()
    for report in document.objects:
        node = report.node
        if node["procName"] or node["exception"] or node["threads"]:
            yield report, metadata
            metadata = Node()
        else:
            metadata = node


def _is_simulated(body: Node, metadata: Node) -> bool:
    """The word is about the fault, and has nothing to do with the Simulator."""
    return bool(metadata["is_simulated"] or body["isSimulated"])


def _crash(body: Node, metadata: Node, *, is_brief: bool) -> Crash:
    crash = Crash("ips", Addressing.LOADED, Platform.APPLE)
    images = UsedImages(body["usedImages"])
    _set_fault(crash, body)
    _set_stacks(crash, body, images, is_brief=is_brief)
    _set_origin(crash, body, metadata)
    places = [*_remarks(body), body["procPath"].text, body["parentProc"].text]
    header.note_simulator(crash, [*places, *images.printed_paths()])
    crash.identity = apple_identity(crash, body["incident"].text or metadata["incident_id"].text)
    return crash


def _set_stacks(crash: Crash, body: Node, images: UsedImages, *, is_brief: bool) -> None:
    threads = list(body["threads"])
    triggered = (number for number, thread in enumerate(threads) if thread["triggered"])
    crashed = next(triggered, body["faultingThread"].number)
    if crash.termination and crash.termination.is_watchdog:
        crashed = 0  # the main thread, whichever one the signal reached
    for number, thread in enumerate(threads):
        name = thread["name"].text or thread["queue"].text
        entries = thread["frames"]
        if number == crashed:
            crash.frames, crash.thread_name = _frames(entries, images), name
            crash.registers = _registers(thread["threadState"])
            if crash.frames and crash.frames[0].address == 0:
                restore_caller(crash, images.listed(), _named(thread["threadState"]["lr"]))
        elif entries and isinstance(entries.value, list):
            frames = [] if is_brief else _frames(entries, images)
            crash.threads.append(Thread(thread_title(number, name), frames))
    crash.exception_frames = _frames(body["lastExceptionBacktrace"], images)
    printed = next(iter(body["asiBacktraces"]), Node()).text
    if printed and not crash.exception_frames:
        crash.exception_frames = _printed_frames(printed, images)


def _frames(entries: Node, images: UsedImages) -> list[Frame]:
    return [_frame(entry, images) for entry in entries]


def _frame(entry: Node, images: UsedImages) -> Frame:
    frame = Frame(is_inlined=bool(entry["inline"]))
    image, offset = images.at(entry["imageIndex"].number), entry["imageOffset"].number
    if image and offset is not None:
        frame.address = ((image.start or 0) + offset) % (1 << 64)
    if image and image.path:
        frame.module, frame.path, frame.build_id = (
            module_name(image.path),
            image.path,
            image.build_id,
        )
    if not image or image.start:
        frame.image_offset = offset
    frame.function_offset = entry["symbolLocation"].number
    set_source(frame, entry["sourceFile"].text, entry["sourceLine"].number)
    return name_frame(frame, entry["symbol"].text)


def _named(register: Node) -> Frame:
    frame = Frame(function_offset=register["symbolLocation"].number)
    set_source(frame, register["sourceFile"].text, register["sourceLine"].number)
    return name_frame(frame, register["symbol"].text)


def _printed_frames(text: str, images: UsedImages) -> list[Frame]:
    parsed = (parse_frame(line.strip()) for line in text.splitlines())
    frames = [frame for _, frame in filter(None, parsed)]
    images.listed().place(frames)
    return frames


def _registers(state: Node) -> dict[str, int]:
    named = {f"x{number}": register for number, register in enumerate(state["x"])} | state.fields()
    values = {name: register["value"].number for name, register in named.items()}
    return {name: value for name, value in values.items() if value is not None}


def _set_fault(crash: Crash, body: Node) -> None:
    exception, termination = body["exception"], body["termination"]
    kind = f"{exception['type'].text} {exception['signal'].text}"
    header.set_fault(crash, kind, exception["subtype"].text or "")
    crash.message = header.message_of(_remarks(body))
    causes = [exception["message"], *termination["reasons"], *termination["details"]]
    if termination["namespace"].text != "SIGNAL":
        causes.insert(0, termination["indicator"])
    crash.causes = [cause.text for cause in causes if cause.text] + crash.causes
    crash.message = crash.message or fatal_message("\n".join(crash.causes))
    namespace = termination["namespace"].text
    set_termination(crash, namespace and namespace[:MAX_NAMESPACE], termination["code"].number)


def _remarks(body: Node) -> list[str]:
    remarks = [body["exceptionReason"]["composed_message"]]
    for of_module in body["asi"].fields().values():
        remarks += of_module
    return [remark.text for remark in remarks if remark.text]


def _set_origin(crash: Crash, body: Node, metadata: Node) -> None:
    os_version, bundle = body["osVersion"], body["bundleInfo"]
    set_os(crash, os_version["train"].text or metadata["os_version"].text)
    crash.os_build = os_version["build"].text or crash.os_build
    crash.beta |= os_version["releaseType"].text == "Beta"
    crash.arch = architecture(body["cpuType"].text)
    crash.device = body["modelCode"].text
    crash.process, crash.pid = body["procName"].text or metadata["name"].text, body["pid"].number
    crash.app_version = header.app_version(
        bundle["CFBundleShortVersionString"].text or metadata["app_version"].text,
        bundle["CFBundleVersion"].text,
    )
    set_time(crash, body["captureTime"].text or metadata["timestamp"].text)
