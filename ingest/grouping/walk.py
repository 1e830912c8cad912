"""Walk down a stack, choosing the calls that identify its bug."""

from collections.abc import Sequence
from itertools import dropwhile, pairwise

from ingest.crash import Crash, Kind
from ingest.grouping.calls import Call, after_handlers, calls_of, jni_entry, with_drivers_name
from ingest.grouping.hangs import framework_call, idle_call, waits_for_events
from ingest.grouping.kills import WATCHDOG, Kill, kill_of
from ingest.grouping.libraries import is_driver, is_system
from ingest.grouping.parts import By, Walk
from ingest.grouping.recursion import find_cycle
from ingest.grouping.rules import CATCHERS, RELAYS, Fault, Role, Rules
from ingest.grouping.scans import without_guesses
from ingest.grouping.text.gists import read_message
from ingest.grouping.text.messages import masked

#: One address says little about stripped code, which may be a copy of `memcpy`.
STRIPPED_DEPTH = 3
#: A stripped library may hold its own copy of the whole path from `throw` to `abort`.
STRIPPED_ABORT_DEPTH = 8
MAX_PARTS = 12
#: Of JavaScript and Dart.
OVERFLOW_MESSAGES = ("Maximum call stack size exceeded", "Stack Overflow")


def walk(crash: Crash, rules: Rules) -> Walk:
    calls = calls_of(crash, rules)
    if kill := kill_of(crash):
        return _walk_kill(kill, calls)
    if crash.kind is Kind.NATIVE:
        believed = without_guesses(calls)
        result = _walk_native(crash, believed)
        for call in calls[len(believed) :]:
            result.skip(call, "was guessed by a scan of the stack, and better frames exist")
        return result
    if crash.kind is Kind.HANG:
        return _walk_hang(calls)
    return _walk_exception(crash, calls) if crash.kind is Kind.EXCEPTION else Walk([])


def walk_access(calls: Sequence[Call]) -> Walk:
    """A sanitizer has many names for its `free` and `memcpy`, so only their caller counts."""
    result = Walk(calls)
    for index, call in enumerate(calls):
        if not (call.rule and call.role in (Role.CUT, Role.SKIP, Role.GENERAL)):
            _descend(result, calls[index:])
            break
        result.skip(call, call.rule.reason)
    if not result.is_specific:
        result = Walk(calls)
        _descend(result, calls)
    return result


def _walk_exception(crash: Crash, calls: Sequence[Call]) -> Walk:
    result = Walk(calls)
    if says_it_overflowed(crash) and (cycle := find_cycle(calls)):
        _keep_cycle(result, cycle)
    else:
        _descend(result, calls)
    return result


def _walk_hang(calls: Sequence[Call]) -> Walk:
    """A hang's stack is a sample, which catches the code that the app waits for anywhere."""
    result = Walk(calls)
    for index, call in enumerate(_without_entry_point(calls)):
        if call.role is Role.ROOT:
            break
        if call.is_located and call.is_accountable and not is_system(call.frame):
            _descend(result, calls[index:])
            return result
        result.skip(call, "is code that the app was waiting for")
    if idle_call(calls):
        result.reasons = {call.position: "only waits for events" for call in calls}
        return result
    if blocked := framework_call(calls):
        result.keep(blocked, By.NAME, "is the framework's last call, and no frame is the app's")
        return result
    result = Walk(calls)
    _descend(result, calls)
    result.is_specific = False
    return result


def _walk_kill(kill: Kill, calls: Sequence[Call]) -> Walk:
    """Keep the app's code that was at work, or else the OS's code that blocked the main thread."""
    result = _walk_hang(calls)
    is_blocked = kill is WATCHDOG and not waits_for_events(calls)
    if is_blocked or (kill.stack_counts and result.is_specific):
        return result
    result = Walk(calls)
    for call in calls:
        result.skip(call, "is only where the thread happened to be when the app was killed")
    return result


def _descend(result: Walk, calls: Sequence[Call]) -> None:
    for call in _without_entry_point(calls):
        if not _step(result, call) or len(result.parts) >= MAX_PARTS:
            break
    if not result.is_specific:
        _keep_what_there_is(result)


def _walk_native(crash: Crash, calls: Sequence[Call]) -> Walk:
    result = Walk(calls)
    start = result.handlers = after_handlers(calls)
    for call in calls[:start]:
        result.skip(call, call.rule.reason if call.rule else "handles the crash, after the fact")
    result.fault = _fault(calls, start, _says_it_aborted(crash) or _is_swift_trap(crash, calls))
    if result.fault is not Fault.ABORT and (cycle := find_cycle(calls[start:])):
        _keep_cycle(result, cycle)
        return result
    if _is_thrown_by_foundation(calls, start):
        result.skip(calls[start], "throws for its caller, and often bears a neighbour's name")
        start += 1
    entry = jni_entry(calls[start:])
    for call in calls[start : start + (entry or 0)]:
        result.skip(call, call.rule.reason if call.rule else "is ART at work on a JNI call")
    _descend(result, calls[start + (entry or 0) :])
    if result.is_specific and result.fault is Fault.ABORT and _may_be_any_callers(crash.message):
        # Where libc has no names, `abort` is among its frames on top.
        below_abort = calls[start:] if start else list(dropwhile(_is_unnamed_runtime, calls))
        _keep_caller_of_helper(result, below_abort)
    result.is_relayed = result.fault is Fault.ABORT and _is_relayed(result.reached(), start)
    result.is_fragment = not (crash.starts_at_top or _starts_near_the_top(calls))
    return result


def _may_be_any_callers(message: str | None) -> bool:
    """Many checks have one condition, such as `size > 0`, and may share a helper that aborts."""
    said = read_message(message)
    return said.check.is_terse if said.check else not said.gist.text


def _is_thrown_by_foundation(calls: Sequence[Call], start: int) -> bool:
    is_thrown = 0 < start < len(calls) and calls[start - 1].name == "objc_exception_throw"
    return is_thrown and calls[start].role is Role.GENERAL


def _is_relayed(reached: Sequence[Call], start: int) -> bool:
    """Look from the last throw or abort on down. Above it lie only its handlers."""
    is_caught = 0 < start < len(reached) and reached[start].name in CATCHERS
    return is_caught or any(call.name in RELAYS for call in reached[max(start - 1, 0) :])


def _starts_near_the_top(calls: Sequence[Call]) -> bool:
    """An excerpt that begins in an abort or in `memcpy` has lost nothing that would be kept."""
    if not calls:
        return True
    rule = calls[0].rule
    return bool(rule and (rule.fault or rule.role in (Role.CUT, Role.GENERAL)))


def _says_it_aborted(crash: Crash) -> bool:
    if crash.signal or (crash.exception or "").startswith("EXC_"):
        return crash.signal == "SIGABRT" or bool(crash.exception_frames)
    return bool(crash.message or crash.exception_frames)


def says_it_overflowed(crash: Crash) -> bool:
    """Whether an exception is the one that its language throws when the stack runs out."""
    name = crash.exception or ""
    return "StackOverflow" in name or masked(crash.message).startswith(OVERFLOW_MESSAGES)


def _is_unnamed_runtime(call: Call) -> bool:
    return not call.name and call.role is Role.SKIP


def _is_swift_trap(crash: Crash, calls: Sequence[Call]) -> bool:
    """Recognise a failed check of Swift or libdispatch where the OS's functions have no names."""
    is_trap = crash.signal == "SIGTRAP" or crash.exception == "EXC_BREAKPOINT"
    if not (is_trap and calls) or calls[0].name:
        return False
    return (calls[0].frame.module or "").startswith(("libswift", "libdispatch"))


def _fault(calls: Sequence[Call], start: int, aborted: bool) -> Fault | None:
    """Return what the machinery on top of the stack shows. The outermost match wins."""
    # Behind a signal handler, the report's signal may be the handler's own.
    fault = Fault.ABORT if aborted and not start else None
    for call in calls[max(start - 1, 0) :]:
        if call.rule is None or call.role is Role.ROOT:
            break
        fault = call.rule.fault or fault
    return fault


def _without_entry_point(calls: Sequence[Call]) -> Sequence[Call]:
    """Drop an Apple app's `main`, which lies under its unnamed event loop in every crash."""
    for index, (callee, call) in enumerate(pairwise(calls), start=1):
        is_main = call.name and (call.name == "main" or call.name.endswith(".$main"))
        if is_main and not callee.name and not callee.rule and is_system(callee.frame):
            return calls[:index]
    if len(calls) > 3 and (calls[-1].frame.module or "").startswith(("dyld", "libdyld")):
        callee, main = calls[-3], calls[-2]
        if not main.name and not callee.name and is_system(callee.frame):
            return calls[:-2]
    return calls


def _step(result: Walk, call: Call) -> bool:
    """Keep or skip one call, and return whether to go on."""
    rule = call.rule
    if rule and rule.role in (Role.SKIP, Role.ROOT):
        if rule.fault:
            _drop_general_callee(result)
            _drop_system_helper(result)
        result.skip(call, rule.reason)
        return rule.role is Role.SKIP
    if not call.is_located:
        result.skip(call, "is in no library")
    elif not call.name and (rule or is_system(call.frame)):
        _keep_library(result, call)
    elif not call.name:
        result.keep(call, By.PLACE, "has no trusted name, so its address stands in for one")
        result.is_specific = True
        depth = STRIPPED_ABORT_DEPTH if result.fault is Fault.ABORT else STRIPPED_DEPTH
        return result.count(By.PLACE) < depth
    elif rule:
        if rule.role is Role.GENERAL:
            _drop_general_callee(result)
        result.keep(call, By.NAME, rule.reason)
    else:
        result.keep(call, By.NAME, "is the first named frame that is specific to this crash")
        result.is_specific = True
        return False
    return True


def _keep_library(result: Walk, call: Call) -> None:
    if result.parts and result.parts[-1].by is By.LIBRARY and call.role is not Role.GENERAL:
        _drop_general_callee(result)
    if call.role is Role.GENERAL and result.fault:
        result.skip(call, "has no trusted name, and is in general-purpose code")
    elif result.parts and result.parts[-1].by is By.LIBRARY:
        result.skip(call, "continues a run of library frames without names")
    else:
        result.keep(call, By.LIBRARY, "has no lasting name, so only its library counts")


def _drop_general_callee(result: Walk) -> None:
    if result.parts and result.parts[-1].call.role is Role.GENERAL:
        callee = result.parts.pop().call
        result.skip(callee, "is inside general-purpose code; the call that entered it counts")


def _drop_system_helper(result: Walk) -> None:
    """An OS's error helper that machinery called is machinery, too."""
    callee = result.parts[-1].call if result.parts else None
    if callee and callee.role is Role.PREFIX and is_system(callee.frame):
        result.parts.pop()
        result.skip(callee, "reports an error for the frame below it")


def _keep_caller_of_helper(result: Walk, calls: Sequence[Call]) -> None:
    """Keep the caller of a function that aborts or throws, which many bugs may share."""
    if [part.call for part in result.parts] != calls[:1] or not calls[0].name:
        return
    caller = next((call for call in calls[1:] if call.role is not Role.SKIP), None)
    if caller and caller.name and caller.role is not Role.ROOT:
        result.keep(caller, By.NAME, "called the function that aborts, which others may call too")


def _keep_cycle(result: Walk, cycle: Sequence[Call]) -> None:
    result.fault, result.is_cycle, result.is_specific = Fault.OVERFLOW, True, True
    for call in result.calls:
        result.reasons.setdefault(call.position, "is outside one turn of the recursion")
    for call in cycle:
        by = By.NAME if call.name else By.LIBRARY if is_system(call.frame) else By.PLACE
        result.keep(call, by, "is part of the recursion")


def _keep_what_there_is(result: Walk) -> None:
    """With nothing specific, prefer a split by address or by machinery to one issue for all."""
    reached = result.reached_below_handlers()
    if _keep_drivers_names(result, reached):
        return
    unnamed = [call for call in reached if not call.name and call.role is not Role.SKIP]
    unnamed = [call for call in unnamed if call.is_located] or unnamed
    if unnamed:
        for call in unnamed[:STRIPPED_ABORT_DEPTH]:
            result.keep(call, By.PLACE, "has no name, and nothing more specific follows")
        return
    if not result.parts:
        _keep_last_machinery(result)
    _keep_calling_library(result)


def _keep_drivers_names(result: Walk, reached: Sequence[Call]) -> bool:
    """A driver's addresses differ on every phone, so any name in it or into it says more."""
    in_driver = [call for call in reached if is_driver(call.frame) and call.role is not Role.SKIP]
    if not in_driver:
        return False
    callers = [part for part in result.parts if part.call.position > in_driver[0].position]
    if any(part.by is By.NAME for part in callers):
        return True
    named = [call for call in map(with_drivers_name, in_driver) if call.name]
    for call in named[:STRIPPED_DEPTH]:
        result.keep(call, By.NAME, "is in a driver, and nothing more specific follows")
    return bool(named)


def _keep_last_machinery(result: Walk) -> None:
    if reached := result.reached():
        last = next((call for call in reversed(reached) if call.role is not Role.ROOT), reached[0])
        by = By.NAME if last.name else By.PLACE
        result.keep(last, by, "is the last frame of a stack that is all machinery")


def _keep_calling_library(result: Walk) -> None:
    """Every library has its own `std::mutex::lock`, and the copy that ran says whose bug it is."""
    for call in result.reached_below_handlers():
        frame = call.frame
        if frame.language or not frame.module or is_system(frame):
            continue
        if call.name and call.role is not Role.ROOT and not _is_shared_runtime(frame.module):
            result.keep(call, By.LIBRARY, "is code that any library holds, so its library counts")
            return


def _is_shared_runtime(module: str) -> bool:
    return module.startswith(("libc++", "libgnustl", "libclang_rt"))
