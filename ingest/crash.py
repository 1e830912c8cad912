"""What every reader produces, and what resolution and grouping work on.

A value that the report does not state is None.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from typing import ClassVar

from symbols.binaries.hint_table import Hint as Hint
from symbols.binaries.hint_table import HintKind as HintKind
from symbols.binaries.key_table import FunctionKey
from symbols.unwind.process import Process
from symbols.unwind.process import Trust as Trust

#: The kernel keeps this much of a process's or a thread's name.
MAX_KERNEL_NAME = 15

#: How the libraries begin that run ARM code on an x86 device.
TRANSLATORS = ("libndk_translation", "libberberis", "libhoudini")
#: The values of `Crash.sanitizer_error` that only say that the sanitizer caught a signal.
SANITIZER_SIGNALS = {
    "SEGV": "SIGSEGV",
    "stack-overflow": "SIGSEGV",
    "BUS": "SIGBUS",
    "FPE": "SIGFPE",
    "ILL": "SIGILL",
    "TRAP": "SIGTRAP",
    "ABRT": "SIGABRT",
}


class Platform(StrEnum):
    """The family of operating systems, which a dump shows even when it names no OS."""

    ANDROID = "android"
    APPLE = "apple"
    LINUX = "linux"


class Kind(StrEnum):
    """How the app died."""

    NATIVE = "native"
    #: An uncaught Java, Kotlin, JavaScript or Dart error.
    EXCEPTION = "exception"
    HANG = "hang"
    MEMORY = "memory"


class Language(StrEnum):
    """Of a frame that is no machine code. Kotlin counts as Java."""

    JAVA = "java"
    JAVASCRIPT = "javascript"
    DART = "dart"
    OTHER = "other"


class Addressing(StrEnum):
    """What a report's frame addresses mean."""

    #: As in a tombstone: `image_offset` is an ELF virtual address, already moved into the call.
    ELF = "elf"
    #: As in lldb and Apple's reports: `image_offset` counts from the image's load address, and
    #: every frame but the innermost holds a return address.
    LOADED = "loaded"


class FrameStatus(StrEnum):
    """How a frame got its name, or why it has none."""

    RESOLVED = "resolved"
    INFERRED = "inferred"
    REPORTED = "reported"
    MISSING_BUILD = "missing_build"
    NO_SYMBOL = "no_symbol"
    AMBIGUOUS = "ambiguous"
    UNKNOWN = "unknown"


@dataclass(slots=True)
class InlinedCall:
    function: str | None = None
    file: str | None = None
    line: int | None = None


@dataclass(slots=True)
class Frame:
    #: The image's base name, and its path as printed.
    module: str | None = None
    path: str | None = None
    #: Lower-case hex without dashes.
    build_id: str | None = None
    #: The number that the input prints, whatever it counts from.
    address: int | None = None
    image_offset: int | None = None
    #: Demangled; None for placeholders such as `___lldb_unnamed_symbol12`.
    function: str | None = None
    raw_function: str | None = None
    function_offset: int | None = None
    file: str | None = None
    line: int | None = None
    #: Calls inlined at this address, innermost first.
    inlined: list[InlinedCall] = field(default_factory=list)
    #: The input itself lists this frame as an inlined call.
    is_inlined: bool = False
    #: The printed name may be no more than the nearest exported symbol.
    name_is_doubtful: bool = False
    #: None for machine code. The `build_id` of a Java frame is that of its R8 mapping.
    language: Language | None = None
    #: None unless it was walked from a minidump.
    trust: Trust | None = None
    #: Only of JavaScript, whose bundle may be a single line.
    column: int | None = None

    # Resolution fills in the rest.
    status: FrameStatus = FrameStatus.UNKNOWN
    #: Where the function starts in the build, which is known even for many unnamed frames.
    function_start: int | None = None
    #: Why the frame has no name, and what to upload.
    reason: str | None = None
    #: Its build is stored, but stripped of a name that the debug file would give.
    needs_debug_file: bool = False
    #: Ids of the builds that fit the stack: one if inferred, several if ambiguous.
    candidates: list[str] = field(default_factory=list)
    #: The report printed a line, and its inferred build has another: the source was edited.
    line_differs: bool = False
    #: Recognises its function in another build. It never enters a signature.
    code_key: FunctionKey | None = None
    #: What its code reveals, if it has no name to trust. No signature or title reads these.
    hints: tuple[Hint, ...] = ()

    @property
    def calls(self) -> "list[Frame | InlinedCall]":
        """The calls that are inlined in it, innermost first, and then the frame itself."""
        return [*self.inlined, self]

    @property
    def is_in_translator(self) -> bool:
        return (self.module or "").startswith(TRANSLATORS)


@dataclass(slots=True)
class Thread:
    """A stack beside the crashed one: another thread, or where memory was allocated or freed."""

    name: str
    frames: list[Frame] = field(default_factory=list)


@dataclass(slots=True)
class Instruction:
    address: int
    text: str
    is_current: bool = False
    #: The optional CPU feature that the instruction needs, such as "SME".
    feature: str | None = None


@dataclass(slots=True)
class LogLine:
    """What the app noted before it crashed: a line of logcat, or an SDK's breadcrumb."""

    text: str
    time: datetime | None = None
    level: str | None = None
    #: A breadcrumb's category, or logcat's tag.
    category: str | None = None
    #: In place of `time` for logcat, whose times have no year or zone.
    before_crash: timedelta | None = None
    #: None if the log names no threads.
    in_crashed_thread: bool | None = None


@dataclass(slots=True)
class Termination:
    """The system's own account of why it ended a process. A crash's signal is none."""

    WATCHDOG: ClassVar[int] = 0x8BADF00D
    HELD_LOCK: ClassVar[int] = 0xDEAD10CC
    LATE_TASK: ClassVar[int] = 0x2182BAD2
    OWN_LIMIT: ClassVar[str] = "per-process-limit"

    #: The part of an Apple system that did it, such as FRONTBOARD or DYLD.
    namespace: str | None = None
    code: int | None = None
    #: The watchdog's event, the missing usage description, or the reason for a memory kill.
    reason: str | None = None
    in_foreground: bool | None = None
    #: The memory that the process used, in bytes.
    footprint: int | None = None

    @property
    def is_watchdog(self) -> bool:
        return self.code == self.WATCHDOG

    @property
    def limit(self) -> int | None:
        """No report states a limit, but a process that is killed for its own has just passed it."""
        return self.footprint if self.reason == self.OWN_LIMIT else None

    @property
    def label(self) -> str:
        """Such as "FRONTBOARD 0x8badf00d"."""
        return " ".join(filter(None, [self.namespace, hex(self.code) if self.code else None]))


@dataclass(slots=True)
class Crash:
    format: str
    addressing: Addressing
    platform: Platform | None = None
    kind: Kind = Kind.NATIVE

    os_name: str | None = None
    os_version: str | None = None
    os_build: str | None = None
    #: The report itself marks the OS as a preview.
    beta: bool = False
    #: The 4 of "26.5 beta 4". It cannot be computed from the build.
    beta_number: int | None = None
    #: A version that only the surrounding prose names: offered to the user, never assumed.
    suggested_os_name: str | None = None
    suggested_os_version: str | None = None
    arch: str | None = None
    device: str | None = None
    #: Who makes an Android device, if its model does not say. It is no fact, and no trace keeps it.
    device_maker: str | None = None
    emulator: bool | None = None
    #: In bytes. A tombstone states it since Android 15.
    page_size: int | None = None
    process: str | None = None
    pid: int | None = None
    #: The crashed thread's id, where the system gives it one.
    tid: int | None = None
    app_version: str | None = None
    #: Naive where the report gives no zone.
    occurred_at: datetime | None = None
    #: False for a logcat time, whose year in `occurred_at` is only a stand-in leap year.
    year_is_known: bool = True
    #: Equal for every copy of one occurrence; None if the report has nothing that unique.
    identity: str | None = None
    #: That of the tombstone which came with an SDK's event, and may also arrive by itself.
    tombstone_identity: str | None = None
    tags: dict[str, str] = field(default_factory=dict)
    #: The id of the app's installation. Only a salted hash of it is stored.
    install: str | None = None

    signal: str | None = None
    exception: str | None = None
    code: str | None = None
    fault_address: int | None = None
    #: The abort message or the exception's reason.
    message: str | None = None
    #: The system's own diagnoses, such as a tombstone's "Cause:" lines.
    causes: list[str] = field(default_factory=list)
    termination: Termination | None = None
    #: What a sanitizer found, in its own words: "heap-use-after-free", "data race", "SEGV".
    sanitizer_error: str | None = None
    #: Set by resolution: the real name of each obfuscated class in `exception` and `causes`.
    real_classes: dict[str, str] = field(default_factory=dict)

    thread_name: str | None = None
    #: The crashed thread, top first.
    frames: list[Frame] = field(default_factory=list)
    #: False where the listed frames begin in the middle of the stack.
    starts_at_top: bool = True
    #: Where an uncaught exception was thrown, if the report lists that beside the crashed thread.
    exception_frames: list[Frame] = field(default_factory=list)
    #: The earlier access of a data race. It is signed, and `heap_stacks` has it for display.
    racing_frames: list[Frame] = field(default_factory=list)
    threads: list[Thread] = field(default_factory=list)
    heap_stacks: list[Thread] = field(default_factory=list)
    registers: dict[str, int] = field(default_factory=dict)
    #: The code around the top frame, from the dump's own listing or from a stored build.
    instructions: list[Instruction] = field(default_factory=list)
    #: Oldest first. Like other threads, it is read from the upload when someone looks.
    log: list[LogLine] = field(default_factory=list)
    #: A minidump's process, until `unwinding.unwind` has turned it into stacks.
    dump: Process | None = None

    #: The report was cut off, or frames past the limit were dropped; `notes` says how.
    partial: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def is_memory_fault(self) -> bool:
        return self.signal in ("SIGSEGV", "SIGBUS") or self.exception == "EXC_BAD_ACCESS"

    @property
    def reliable_frames(self) -> int:
        """Count the frames that no scan found. Of two copies, the one with more is the richer."""
        return sum(frame.trust is not Trust.SCAN for frame in self.frames)
