"""Choosing the calls that identify a bug: for each kind of crash, where the walk starts."""

from collections.abc import Sequence
from itertools import dropwhile

from ingest.crash import Crash, Kind
from ingest.grouping.calls import Call, after_handlers, calls_of, jni_entry
from ingest.grouping.descent import descend, without_entry_point
from ingest.grouping.hangs import framework_call, idle_call, waits_for_events
from ingest.grouping.kills import WATCHDOG, Kill, kill_of
from ingest.grouping.libraries import is_system
from ingest.grouping.parts import By, Walk
from ingest.grouping.recursion import find_cycle
from ingest.grouping.rules import CATCHERS, RELAYS, Fault, Role, Rules
from ingest.grouping.scans import without_guesses
from ingest.grouping.text.gists import read_message
from ingest.grouping.text.messages import masked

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
            descend(result, calls[index:])
            break
        result.skip(call, call.rule.reason)
    if not result.is_specific:
        result = Walk(calls)
        descend(result, calls)
    return result


def _walk_exception(crash: Crash, calls: Sequence[Call]) -> Walk:
    result = Walk(calls)
    if says_it_overflowed(crash) and (cycle := find_cycle(calls)):
        _keep_cycle(result, cycle)
    else:
        descend(result, calls)
    return result


def _walk_hang(calls: Sequence[Call]) -> Walk:
    """A hang's stack is a sample, which catches the code that the app waits for anywhere."""
    result = Walk(calls)
    for index, call in enumerate(without_entry_point(calls)):
        if call.role is Role.ROOT:
            break
        if call.is_located and call.is_accountable and not is_system(call.frame):
            descend(result, calls[index:])
            return result
        result.skip(call, "is code that the app was waiting for")
    if idle_call(calls):
        result.reasons = {call.position: "only waits for events" for call in calls}
        return result
    if blocked := framework_call(calls):
        result.keep(blocked, By.NAME, "is the framework's last call, and no frame is the app's")
        return result
    result = Walk(calls)
    descend(result, calls)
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
    descend(result, calls[start + (entry or 0) :])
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
