"""lldb's backtraces and whole sessions, and copies from Xcode's navigator and disassembly view."""

import re
from collections.abc import Iterator

from ingest.crash import Addressing, Crash, Instruction, Platform, Thread
from ingest.formats.apple.frame_lines import is_aborting
from ingest.formats.apple.images import ImageList
from ingest.formats.apple.lldb.lines import is_pause, set_stop_reason
from ingest.formats.apple.lldb.session import REASON_START, Run, Session, Stack
from ingest.formats.fields.architectures import architecture_of_registers
from ingest.formats.fields.partial import FRAMES_LEFT_OUT, mark_partial
from ingest.formats.fields.threads import thread_title
from ingest.formats.unwrap import Document

MARKERS = ("frame #", "stop reason = ", ": signal SIG", ": EXC_")
LINE_MARKERS = (
    *("frame #", "stop reason = ", "Enqueued from "),
    re.compile(r"\n(?:(?:\* )?#\d|->)"),  # a frame of Xcode's, or the current instruction
    re.compile(rf":(?<=[\d)]:) ?{REASON_START}"),  # Thread 1: EXC_BAD_ACCESS
    re.compile(r"#(?<=\S#)\d++:?\s"),  # a frame that is glued to its thread's title
    re.compile(r" Queue ?: [^#\n]{0,300}+#"),
)

#: Operands that only one architecture has.
OPERANDS = {
    "x86_64": re.compile(r"%r\w|\br[a-d]x\b"),  # movq 0x108(%rsp), %rax
    "arm64": re.compile(r"\b[xw]\d\d?\b"),  # ldr x21, [x8, #0x10]
    "arm": re.compile(r"\br(?:[0-7]|12)\b"),  # ldrh.w r12, [r9, #0xc]
}
#: Parts of module and function names that only one platform has, the most specific first.
PLATFORM_SIGNS = {
    Platform.ANDROID: ("libart.so", "libandroid", "app_process", "libc.so`", ".oat`"),
    Platform.APPLE: (
        *("EXC_", ".dylib", "dyld`", "com.apple", "Foundation`", "_platform_mem", ".app/"),
        *("objc_", "-[", "_dispatch_", "__pthread_kill ", "_pthread_wqthread"),
    ),
    Platform.LINUX: (".so.",),
}
#: So many instructions are kept on each side of the current one.
REACH = 8


def read(document: Document) -> Iterator[Crash]:
    session = Session()
    for line in document.unread():
        line.is_read = bool(line.text) and session.take(line.text)
    for run in session.runs:
        images = ImageList(run.images)
        crashed = _crashed_stacks(run)
        for stack in crashed:
            yield _crash(stack, run, images, is_only=len(crashed) == 1)


def _crashed_stacks(run: Run) -> list[Stack]:
    stopped = [stack for stack in run.stacks if stack.reason]
    crashed = [stack for stack in stopped if not is_pause(stack.reason or "")]
    unexplained = [s for s in run.stacks if not s.reason and (s.frames or s.listings)]
    if crashed:
        return _shown(crashed, unexplained)
    # A core file gives SIGSTOP for every thread.
    aborting = [stack for stack in run.stacks if is_aborting(stack.ordered())]
    if stopped:
        return [stack for stack in aborting if "breakpoint" not in (stack.reason or "")][:1]
    if run.mention and is_pause(run.mention):
        return []
    if not any(stack.id for stack in unexplained):
        return unexplained
    return (aborting or [stack for stack in unexplained if stack.is_selected] or unexplained)[:1]


def _shown(crashed: list[Stack], unexplained: list[Stack]) -> list[Stack]:
    """Choose among the threads that have a fatal stop reason."""
    if shown := [stack for stack in crashed if stack.frames or stack.listings]:
        return [stack for stack in shown if stack.is_selected] or shown
    # Xcode numbers a task apart from its thread.
    if len(unexplained) == 1 and (crashed[-1].is_from_xcode or not unexplained[0].id):
        unexplained[0].reason = crashed[-1].reason
        return unexplained
    return crashed[-1:]


def _crash(stack: Stack, run: Run, images: ImageList, *, is_only: bool) -> Crash:
    crash = Crash("xcode" if stack.is_from_xcode or not stack.frames else "lldb", Addressing.LOADED)
    crash.process, crash.pid, crash.thread_name = run.process, run.pid, stack.name
    crash.registers = stack.registers
    reason = stack.reason or run.mention
    if reason and not is_pause(reason):
        set_stop_reason(crash, reason)
    _set_frames(crash, stack)
    if is_only:
        if crash.fault_address is None:
            crash.message = crash.message or run.message
        crash.threads = _other_threads(stack, run)
    for frames in (crash.frames, *(thread.frames for thread in crash.threads)):
        images.place(frames)
    crash.arch = run.arch or _architecture(crash)
    crash.platform = _platform(crash)
    crash.emulator = images.is_simulated or None
    return crash


def _set_frames(crash: Crash, stack: Stack) -> None:
    if stack.frames:
        crash.frames = stack.ordered()
        crash.starts_at_top = 0 in stack.frames
        if max(stack.frames) - min(stack.frames) >= len(stack.frames):
            mark_partial(crash, FRAMES_LEFT_OUT)
    elif stack.listings:
        crash.frames = list({frame.address: frame for frame, _ in stack.listings}.values())
        mark_partial(crash, "There is no backtrace: the frames are those shown as disassembly.")
    codes = {frame.address: code for frame, code in stack.listings}
    if crash.frames and (code := codes.get(crash.frames[0].address)):
        crash.instructions = _around(code, crash.frames[0].address)


def _around(code: list[Instruction], address: int | None) -> list[Instruction]:
    position = next(i for i, instruction in enumerate(code) if instruction.address == address)
    return code[max(position - REACH, 0) : position + REACH + 1]


def _other_threads(crashed: Stack, run: Run) -> list[Thread]:
    return [
        Thread(thread_title(stack.id, stack.name), stack.ordered())
        for stack in run.by_thread.values()
        if stack.id != crashed.id and stack.frames
    ]


def _architecture(crash: Crash) -> str | None:
    code = " ".join(instruction.text.partition(";")[0] for instruction in crash.instructions)
    in_code = (arch for arch, operand in OPERANDS.items() if operand.search(code))
    return architecture_of_registers(crash.registers) or next(in_code, None)


def _platform(crash: Crash) -> Platform | None:
    frames = (f"{frame.module}`{frame.function} {frame.file}" for frame in crash.frames[:100])
    text = " ".join([crash.exception or "", crash.thread_name or "", *frames])
    for platform, signs in PLATFORM_SIGNS.items():
        if any(sign in text for sign in signs):
            is_swift_on_linux = platform is Platform.APPLE and "libc.so." in text
            return Platform.LINUX if is_swift_on_linux else platform
    return None
