"""When the code on top of a stack only reports a mistake that was made elsewhere."""

from collections.abc import Sequence

from crashboard.upstream.findings.evidence import bad_address
from crashboard.upstream.findings.rules import blames_the_caller
from crashboard.upstream.owner_rules import Kind
from crashboard.upstream.owners import evidence
from crashboard.upstream.owners.attribution import Claim
from crashboard.upstream.owners.messages import MAX_MESSAGE
from ingest.crash import Crash
from ingest.crash import Kind as CrashKind
from ingest.grouping.calls import Call


def is_script_error(crash: Crash, calls: Sequence[Call]) -> bool:
    """Whether an engine ended the process for an uncaught error of JavaScript, C# or Kotlin."""
    is_relayed = any(call.name in evidence.SCRIPT_ERROR_FUNCTIONS for call in calls)
    return is_relayed or (
        crash.kind is CrashKind.NATIVE and _message(crash) in evidence.SCRIPT_ERROR_MESSAGES
    )


def is_refusal(crash: Crash, calls: Sequence[Call]) -> bool:
    """Whether the OS itself says, or shows, that it was used wrongly."""
    names = {call.name for call in calls}
    if "objc_exception_throw" in names or _message(crash) in evidence.REFUSALS:
        return True
    # The OS refuses with Objective-C's exceptions. One of C++ that escapes it is its own bug.
    is_cxx = "__cxa_throw" in names and "NSException" not in _message(crash)
    return not is_cxx and blames_the_caller(crash)


def failed_on_entry(crash: Crash, claims: Sequence[Claim]) -> bool:
    """Whether the OS faulted in the very function that was called, so on what it was given."""
    if len(claims) < 2 or bad_address(crash) is None:
        return False
    system, caller = claims[:2]
    is_direct = system.call.position == 0 and caller.call.position == 1
    return is_direct and bool(system.call.name) and caller.owner.kind is not Kind.SYSTEM


def _message(crash: Crash) -> str:
    return (crash.message or "")[:MAX_MESSAGE]
