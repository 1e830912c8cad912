"""Going down a stack from where its walk starts, and keeping or skipping each call."""

from collections.abc import Sequence
from itertools import pairwise

from ingest.grouping.calls import Call, with_drivers_name
from ingest.grouping.libraries import is_driver, is_system
from ingest.grouping.parts import By, Walk
from ingest.grouping.rules import Fault, Role

#: One address says little about stripped code, which may be a copy of `memcpy`.
STRIPPED_DEPTH = 3
#: A stripped library may hold its own copy of the whole path from `throw` to `abort`.
STRIPPED_ABORT_DEPTH = 8
MAX_PARTS = 12


def descend(result: Walk, calls: Sequence[Call]) -> None:
    for call in without_entry_point(calls):
        if not _step(result, call) or len(result.parts) >= MAX_PARTS:
            break
    if not result.is_specific:
        _keep_what_there_is(result)


def without_entry_point(calls: Sequence[Call]) -> Sequence[Call]:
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
