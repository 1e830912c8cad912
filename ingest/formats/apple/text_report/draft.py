"""An Apple text report while its lines are being read."""

import re
from dataclasses import dataclass, field

from ingest.crash import Addressing, Crash, Frame, Kind, Platform, Thread
from ingest.formats.apple.frame_lines import is_aborting, is_library
from ingest.formats.apple.frame_symbols import strip_symbol_underscores
from ingest.formats.apple.header import app_version, message_of, note_simulator, set_fault
from ingest.formats.apple.images import ImageList, LoadedImage
from ingest.formats.apple.null_calls import restore_caller
from ingest.formats.apple.termination import set_legacy_termination, set_stated_termination
from ingest.formats.fields.architectures import architecture, architecture_of_registers
from ingest.formats.fields.fatal_messages import UNCAUGHT, fatal_message
from ingest.formats.fields.identity import apple_identity
from ingest.formats.fields.os_versions import ANDROID, set_os
from ingest.formats.fields.partial import FRAMES_LEFT_OUT, mark_partial
from ingest.formats.fields.threads import thread_title
from ingest.formats.fields.times import set_time

# ExampleApp [8592]
PROCESS = re.compile(r"(?P<name>[^\[]++)(?:\[(?P<pid>\d{1,9})\])?")
# 1.0 (1)
VERSION = re.compile(r"(?P<version>[^(]*+)(?:\((?P<build>[^)]*+)\))?")
# 0  Dispatch queue: com.apple.main-thread
THREAD_NUMBER = re.compile(r"\d{1,9}")
# 3, Dispatch Queue: com.example.sync       since iOS 26, which no longer names it above the stack
TRIGGERING_QUEUE = re.compile(r"\d{1,9}+, Dispatch Queue: (?P<name>.+)")
#: Crashlytics' offsets stay below this, and system libraries load above it even in 32 bits.
LOWEST_ADDRESS = 1 << 28
#: The "Exception Type" of a kill, up to iOS 9.
LEGACY_KILL = "00000020"


@dataclass(slots=True)
class Draft:
    format: str = "apple"
    header: dict[str, str] = field(default_factory=dict)
    #: The keys of `header` that stood below the last frame.
    postscript: set[str] = field(default_factory=set)
    #: By number, where they have one.
    threads: dict[str, Thread] = field(default_factory=dict)
    crashed: Thread | None = None
    thrown: list[Frame] = field(default_factory=list)
    #: The first frame of each stack that does not begin with number 0.
    late_starts: list[Frame] = field(default_factory=list)
    #: Each frame whose number is higher than was due.
    after_gaps: list[Frame] = field(default_factory=list)
    frame_count: int = 0
    #: The message, with whatever else its section holds.
    remarks: list[str] = field(default_factory=list)
    #: The lines that continue the termination reason.
    termination_details: list[str] = field(default_factory=list)
    fatal_message: str | None = None
    #: An exception's name and reason, as Bugsnag and Sentry put them above its stack.
    exception_heading: str | None = None
    #: An SDK's word that the main thread hung.
    hang: str | None = None
    logged_at: str | None = None
    simulator: str | None = None
    registers: dict[str, int] = field(default_factory=dict)
    images: list[LoadedImage] = field(default_factory=list)
    is_fatal: bool = True

    def has_stack(self) -> bool:
        return bool(self.frame_count or self.thrown)

    def add_frame(self, stack: list[Frame], number: int, frame: Frame) -> None:
        if number and not stack:
            self.late_starts.append(frame)
        stack.append(frame)
        self.frame_count += 1
        self.postscript.clear()

    def result(self) -> Crash | None:
        """Return the crash, or None if the lines did not add up to one."""
        header = self.header
        if not self.is_fatal or "Event" in header:
            return None
        crash = Crash(self.format, Addressing.LOADED, Platform.APPLE, registers=self.registers)
        self._set_fault(crash)
        is_watchdog = bool(crash.termination and crash.termination.is_watchdog)
        # iOS 9 said the same of the watchdog's kills.
        if "NOT a crash" in header.get("Exception Note", "") and not is_watchdog:
            return None
        crashed = (self._main_thread() if is_watchdog else None) or self._crashed_thread()
        if not (self._states_a_crash() or self.thrown or (crashed and crashed.frames)):
            return None
        self._set_stacks(crash, crashed)
        self._set_origin(crash)
        crash.identity = apple_identity(crash, header.get("Incident Identifier"))
        return crash

    def _states_a_crash(self) -> bool:
        is_uncaught = (self.fatal_message or "").startswith(UNCAUGHT)
        keys = self.header.keys()
        is_begun = keys >= {"Incident Identifier", "Process", "Code Type"}
        # With no native stack under it, any other name may be that of an obfuscated Java class.
        is_objective_c = self.header.get("Fatal Exception", "").startswith("NS")
        return is_uncaught or is_begun or is_objective_c or "Exception Type" in keys

    def _main_thread(self) -> Thread | None:
        thread = self.threads.get("0")
        return thread if thread and thread.frames else None

    def _crashed_thread(self) -> Thread | None:
        if self.crashed or not self.frame_count:
            return self.crashed
        listed = {key: thread for key, thread in self.threads.items() if thread.frames}
        stated = next((value for key, value in self.header.items() if key.endswith(" Thread")), "")
        if number := THREAD_NUMBER.match(stated):
            return listed.get(number[0]) or listed.get("unnumbered 0")
        aborting = [thread for thread in listed.values() if is_aborting(thread.frames)]
        if aborting or self.thrown or len(listed) != 1:
            return next(iter(aborting), None)
        (thread,) = listed.values()
        is_alone = len(self.threads) == 1 and _is_plainly_a_stack(thread.frames)
        return thread if self._states_a_crash() or is_alone else None

    def _set_stacks(self, crash: Crash, crashed: Thread | None) -> None:
        for key, thread in self.threads.items():
            if thread is crashed:
                crash.frames, crash.thread_name = thread.frames, thread.name or None
            elif thread.frames:
                number = key if key.isdecimal() else None
                crash.threads.append(Thread(thread_title(number, thread.name), thread.frames))
        if queue := TRIGGERING_QUEUE.match(self.header.get("Triggered by Thread", "")):
            is_triggering = crashed is self.threads.get(queue[0].partition(",")[0])
            crash.thread_name = crash.thread_name or (queue["name"] if is_triggering else None)
        crash.exception_frames = self.thrown
        top = next(iter(crash.frames or self.thrown), None)
        crash.starts_at_top = not any(frame is top for frame in self.late_starts)
        shown = {id(frame) for frame in self.thrown or crash.frames}
        if any(id(frame) in shown for frame in self.after_gaps):
            mark_partial(crash, FRAMES_LEFT_OUT)
        frames = list(self.thrown)
        for thread in self.threads.values():
            frames += thread.frames
        strip_symbol_underscores(frames)
        images = ImageList(self.images)
        images.place(frames)
        restore_caller(crash, images)
        if self.format == "crashlytics":
            _take_addresses_as_offsets(frames)
        if "Process" in self.header and not self.images:
            mark_partial(crash, "The report ends before its list of binary images.")

    def _set_fault(self, crash: Crash) -> None:
        header = self.header
        kind = header.get("Exception Type") or header.get("Fault", "")
        codes = (header.get(key, "") for key in ("Exception Subtype", "Exception Codes", "Fault"))
        set_fault(crash, kind, " ".join(codes))
        remarks = [header.get("Exception Reason", ""), *self.remarks]
        crash.message = message_of(remarks) or self.fatal_message or self._exception_heading()
        if name := header.get("Fatal Exception"):
            crash.message = f"{name}: {crash.message}" if crash.message else name
        if self.hang and not (crash.exception or crash.signal or self.thrown):
            crash.kind, crash.message = Kind.HANG, self.hang
        self._set_termination(crash)

    def _exception_heading(self) -> str | None:
        """Trust it only above a throw, since prose mentions exceptions too."""
        stacks = [thread.frames for thread in self.threads.values() if thread.frames]
        is_thrown = stacks and "exceptionPreprocess" in (stacks[0][0].function or "")
        return self.exception_heading if is_thrown else None

    def _set_termination(self, crash: Crash) -> None:
        header = self.header
        reason = header.get("Termination Reason", "")
        description = header.get("Termination Description", "")
        causes = [reason, description, *self.termination_details, header.get("Exception Message")]
        if reason.removeprefix("Namespace ").startswith("SIGNAL"):
            causes.remove(reason)  # It only repeats the signal.
        crash.causes = [cause for cause in causes if cause] + crash.causes
        crash.message = crash.message or fatal_message("\n".join(crash.causes))
        if header.get("Exception Type", "").startswith(LEGACY_KILL):
            set_legacy_termination(crash, header.get("Exception Codes", ""))
        elif reason or description:
            set_stated_termination(crash, reason or description)

    def _set_origin(self, crash: Crash) -> None:
        header = self.header
        set_time(crash, header.get("Date/Time") or header.get("# Date") or self.logged_at)
        # An issue's template has some of the same words, so they count only in a report.
        process = PROCESS.match(header.get("Process", ""))
        crash.pid = int(process["pid"]) if process and process["pid"] else None
        if crash.pid is not None or "Exception Type" in header:
            crash.process = process["name"].strip() if process else None
            set_os(crash, header.get("OS Version"))
        elif "# OS Version" in header:
            set_os(crash, f"{header.get('# Platform')} {header['# OS Version']}")
        if version := VERSION.match(header.get("Version" if crash.process else "# Version", "")):
            crash.app_version = app_version(version["version"].strip(), version["build"])
        crash.device = header.get("Hardware Model") or header.get("# Device")
        crash.beta |= header.get("Release Type") == "Beta"
        crash.arch = (
            architecture(header.get("Code Type"))
            or architecture(self.images[0].arch if self.images else None)
            or architecture_of_registers(self.registers)
        )
        places = [self.simulator, header.get("Path"), header.get("Parent Process")]
        note_simulator(crash, [*places, *(image.path for image in self.images)])
        if not crash.os_name and not crash.exception and _is_android(crash):
            crash.platform, crash.os_name = Platform.ANDROID, ANDROID


def _is_plainly_a_stack(frames: list[Frame]) -> bool:
    """Tell whether frames with no heading are a stack, and not a table or a hex dump."""
    placed = [frame for frame in frames if frame.module and (frame.address or 0x1000) >= 0x1000]
    has_offsets = any(frame.function_offset or frame.image_offset for frame in placed)
    has_lines = any(frame.address and frame.line for frame in frames)
    return has_offsets or has_lines or len([frame for frame in placed if frame.raw_function]) > 1


def _is_android(crash: Crash) -> bool:
    """Sentry and Crashlytics print Android's stacks in Apple's layout. Python has .so files too."""
    modules = [frame.module or "" for frame in crash.frames]
    is_apple = any(module.endswith((".dylib", "dyld")) or "ython" in module for module in modules)
    is_apple = is_apple or (crash.thread_name or "").startswith("com.apple.")
    return not is_apple and any(is_library(name) and name.endswith(".so") for name in modules)


def _take_addresses_as_offsets(frames: list[Frame]) -> None:
    """Crashlytics prints offsets in the image, but its old exports have absolute addresses."""
    placed = [frame for frame in frames if frame.module and frame.address is not None]
    if all((frame.address or 0) < LOWEST_ADDRESS for frame in placed):
        for frame in placed:
            frame.image_offset = frame.address
