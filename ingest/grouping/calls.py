"""A stack as grouping sees it: one call for each function, with a trusted name or none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ingest.crash import Addressing, Crash, Frame, FrameStatus, Language
from ingest.grouping.libraries import is_driver, is_system
from ingest.grouping.rules import Fault, Role, Rule, Rules, canonical
from ingest.grouping.text.function_names import key_name
from ingest.grouping.text.gcc_names import inlined_functions, with_namespace
from ingest.grouping.text.globs import NOTHING
from ingest.grouping.text.managed_names import is_obfuscated, lasting_name

#: Not even an OS's longest function reaches this: a larger offset counts from the nearest export.
MAX_TRUSTED_OFFSET = 128 * 1024
#: Images load at page boundaries, so these bits of an address survive any slide.
PAGE_MASK = 0xFFF

MACHINERY = (Role.CUT, Role.SKIP, Role.ROOT)
#: These run other code, whose crashes are its own.
_JNI_UPCALLS = ("JNI::Call", "JNI::NewObject", "JNI::FatalError")
GLIBC = "libc.so.6"
SANITIZER_RUNTIME = "libclang_rt.a"
# compiler-rt/lib/asan/asan_interceptors.cpp     libsanitizer/sanitizer_common/sanitizer_mac.cpp
_SANITIZER_SOURCE = re.compile(r"(?:compiler-rt/lib|libsanitizer)/(?:\w{1,3}san|sanitizer_common)/")
#: How the names begin that Adreno's drivers obfuscate.
HASHED_NAME = "!!!"
# !!!0000!f56be09eb88f86833124f1df42e945!8e5405b!       the hash of a name, then the driver's build
_ADRENO_HASH = re.compile(rf"{HASHED_NAME}\d+![0-9a-f]+(?=!)")
_FROM_A_BUILD = (FrameStatus.RESOLVED, FrameStatus.INFERRED)
#: Apple's linker gives this name to identical functions that it folded into one.
DEDUPLICATED = "<deduplicated_symbol>"
UNNAMED_THROW = Rule(
    role=Role.CUT,
    reason="has no name, and is the C++ runtime throwing an exception or ending the process",
    fault=Fault.ABORT,
    functions=NOTHING,
    modules=NOTHING,
)


@dataclass(slots=True)
class Call:
    #: The position of the frame, which the calls inlined into it share.
    position: int
    frame: Frame
    #: The function as printed, and as it goes into keys; None unless it can be trusted.
    function: str | None
    name: str | None
    rule: Rule | None

    @property
    def role(self) -> Role | None:
        return self.rule.role if self.rule else None

    @property
    def is_accountable(self) -> bool:
        """Whether it is somebody's own code, and not machinery or code such as `memcpy`."""
        return self.role in (None, Role.ACCESSOR)

    @property
    def is_located(self) -> bool:
        """False for a jump to nowhere and for generated code, whose addresses never repeat."""
        frame = self.frame
        if frame.language:
            return bool(frame.function or frame.raw_function or frame.file)
        places = (frame.address, frame.image_offset, frame.function_offset)
        has_place = any(place is not None for place in places)
        is_printed = frame.function or frame.raw_function
        return bool(self.name or frame.module or (is_printed and has_place))

    @property
    def build(self) -> str | None:
        """The id that the report states, or else that of the only build that fits the stack."""
        candidates = self.frame.candidates
        return self.frame.build_id or (candidates[0] if len(candidates) == 1 else None)

    @property
    def place(self) -> str:
        """Identify an unnamed call as exactly as is possible without the load address."""
        frame = self.frame
        if frame.language:
            # R8 inlines and merges methods, so that only the line tells them apart.
            line = frame.line if frame.language is Language.JAVA else None
            return f"{frame.build_id} {frame.function}:{line}"
        offset = frame.image_offset if frame.function_start is None else frame.function_start
        if self.build and offset is not None:
            return f"{self.build}+{offset:x}"
        address = frame.address if frame.image_offset is None else frame.image_offset
        if address is None:
            return f"{frame.module}+?+{frame.function_offset}"
        return f"{frame.module}+{address & PAGE_MASK:03x}"


def blamed_frames(crash: Crash) -> list[Frame]:
    """Return the stack that shows the bug: where an exception was thrown, if that is known."""
    return crash.exception_frames or crash.frames


def calls_of(crash: Crash, rules: Rules) -> list[Call]:
    calls = list(_calls(blamed_frames(crash), crash.addressing, rules))
    if crash.is_memory_fault:
        _hold_reporter_to_account(calls)
    else:
        _cut_at_unnamed_throws(calls)
    return calls


def _hold_reporter_to_account(calls: Sequence[Call]) -> None:
    """A crash reporter's code is like any other where the fault is in it, or in its `memcpy`."""
    if after_handlers(calls):
        return
    for call in calls:
        if call.rule and call.rule.unless_on_top:
            call.rule = None
        elif call.role is not Role.GENERAL and (call.name or not is_system(call.frame)):
            break


def _cut_at_unnamed_throws(calls: Sequence[Call]) -> None:
    """Under Apple's `abort`, libc++abi is terminating: all that it called is a handler."""
    is_under_abort = False
    for call in calls:
        module = call.frame.module or ""
        if module.startswith("libsystem_c"):
            is_under_abort = is_under_abort or call.name in (None, "abort")
        elif is_under_abort and module.startswith("libc++abi") and not call.name:
            call.rule = UNNAMED_THROW


def after_handlers(calls: Sequence[Call]) -> int:
    """Return the index of the first call below every signal, terminate and panic handler."""
    cuts = [index for index, call in enumerate(calls) if call.rule and call.rule.role is Role.CUT]
    return cuts[-1] + 1 if cuts else 0


def jni_entry(calls: Sequence[Call]) -> int | None:
    """Return the index of the JNI function that the crash is inside, if it is inside one."""
    for index, call in enumerate(calls):
        if call.name and call.name.startswith("JNI::"):
            return None if call.name.startswith(_JNI_UPCALLS) else index
        if call.rule is None and call.frame.module != "libart.so":
            break
    return None


def with_drivers_name(call: Call) -> Call:
    """Give a driver's call the name that it goes without wherever its caller says more."""
    function = _trusted_function(call.frame, is_return_address=False)
    if not function:
        return call
    hashed = _ADRENO_HASH.match(function)
    return replace(call, function=function, name=hashed[0] if hashed else key_name(function))


def is_machinery(frame: Frame) -> bool:
    """Whether the frame only aborts, allocates, dispatches or starts a thread."""
    *_, outermost = _calls([frame], Addressing.ELF, Rules.default())
    return outermost.role in MACHINERY


def _calls(frames: Sequence[Frame], addressing: Addressing, rules: Rules) -> Iterator[Call]:
    for position, frame in enumerate(frames):
        if frame.language or _is_compiled_dart(frame):
            yield from _managed_calls(position, frame, rules)
            continue
        is_return_address = position > 0 and addressing is Addressing.LOADED
        module = _module_for_rules(frame)
        outermost = None if is_driver(frame) else _trusted_function(frame, is_return_address)
        for function in (*inlined_functions(frame), outermost):
            name = canonical(key_name(function)) if function else None
            yield Call(position, frame, function, name, rules.match(name, module))


def _module_for_rules(frame: Frame) -> str | None:
    if _is_in_sanitizers_source(frame):
        return SANITIZER_RUNTIME
    # gdb prints no library beside a source file, but only glibc has such names.
    return GLIBC if (frame.function or "").startswith("__GI_") else frame.module


def _is_in_sanitizers_source(frame: Frame) -> bool:
    """Recognise a runtime that is linked into the program, whose `read` is named just that."""
    return frame.file is not None and bool(_SANITIZER_SOURCE.search(frame.file))


def _is_compiled_dart(frame: Frame) -> bool:
    return bool(frame.file and frame.file.endswith(".dart"))


def _managed_calls(position: int, frame: Frame, rules: Rules) -> Iterator[Call]:
    for call in frame.calls:
        name = lasting_name(call.function) if call.function else None
        rule = rules.match_managed(name, call.file)
        if call is frame and not rule and is_obfuscated(frame):
            yield Call(position, frame, None, None, None)
        else:
            yield Call(position, frame, call.function, name, rule)


def _trusted_function(frame: Frame, is_return_address: bool) -> str | None:
    if not frame.function and frame.raw_function == DEDUPLICATED:
        return DEDUPLICATED
    if frame.status in _FROM_A_BUILD:
        return frame.function
    if frame.is_inlined or frame.file:
        return frame.function and with_namespace(frame.function, frame.file)
    # The libraries of an OS keep their symbols, so a report that re-symbolicates gets them right.
    if frame.name_is_doubtful and not is_system(frame):
        return None
    # Crashlytics for iOS prints an address in the offset's place, beside a name that is right.
    if MAX_TRUSTED_OFFSET < (frame.function_offset or 0) < 1 << 32:
        return None
    # A call that never returns may be its function's last instruction. The return address is then
    # the start of the next function, and that is the name printed.
    if is_return_address and frame.function_offset == 0:
        return None
    return frame.function
