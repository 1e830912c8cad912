"""When the code on top of a stack only reports a mistake that was made elsewhere."""

from collections import Counter
from collections.abc import Sequence

from crashboard.upstream.findings.evidence import bad_address
from crashboard.upstream.findings.rules import blames_the_caller
from crashboard.upstream.findings.stack import stack_overflow
from crashboard.upstream.owner_rules import Kind
from crashboard.upstream.owners import evidence
from crashboard.upstream.owners.attribution import Claim
from crashboard.upstream.owners.messages import CXX_EXCEPTION, MAX_MESSAGE
from crashboard.upstream.owners.names import library_file
from ingest.crash import Crash
from ingest.crash import Kind as CrashKind
from ingest.grouping.calls import Call

#: A function that is on the stack this often calls itself.
MIN_RECURSION = 8
#: What passes an error on is near the top, under the frames that end the process.
MAX_RELAY_DEPTH = 20
#: Below this, frames without names may be Java code that a JNI function went on to run.
MAX_JNI_DEPTH = 12


def is_script_error(crash: Crash, calls: Sequence[Call]) -> bool:
    """Whether an engine ended the process for an uncaught error of JavaScript, C# or Kotlin."""
    is_relayed = any(
        call.name in evidence.SCRIPT_ERROR_FUNCTIONS for call in calls[:MAX_RELAY_DEPTH]
    )
    return is_relayed or (
        crash.kind is CrashKind.NATIVE and _message(crash) in evidence.SCRIPT_ERROR_MESSAGES
    )


def is_refusal(crash: Crash, calls: Sequence[Call]) -> bool:
    """Whether the OS itself says, or shows, that it was used wrongly."""
    names = {call.name for call in calls}
    message = _message(crash)
    if "objc_exception_throw" in names or message in evidence.REFUSALS:
        return True
    # The OS refuses with Objective-C's exceptions. One of C++ may be anybody's, also its own.
    is_cxx = "__cxa_throw" in names or bool(CXX_EXCEPTION.search(message))
    return (not is_cxx or "NSException" in message) and blames_the_caller(crash)


def used_a_released_object(crash: Crash, calls: Sequence[Call]) -> bool:
    is_on_top = bool(calls) and calls[0].name in evidence.USERS_OF_OBJECTS
    return is_on_top and _may_be_a_memory_fault(crash)


def recursing_claim(crash: Crash, claims: Sequence[Claim]) -> Claim | None:
    """Find the call that used up the stack. What ran when it was full is a matter of chance."""
    if len(claims) < MIN_RECURSION:
        return None
    counts = Counter(_identity(claim) for claim in claims)
    identity, count = counts.most_common(1)[0]
    if count < MIN_RECURSION or not stack_overflow(crash):
        return None
    return next(claim for claim in claims if _identity(claim) == identity)


def failed_on_entry(crash: Crash, claims: Sequence[Claim]) -> bool:
    """Whether the OS faulted in the very function that was called, so on what it was given."""
    is_unstated = crash.fault_address is None and _may_be_a_memory_fault(crash)
    if len(claims) < 2 or not (is_unstated or bad_address(crash) is not None):
        return False
    system, caller = claims[:2]
    is_direct = system.call.position == 0 and caller.call.position == 1
    return is_direct and bool(system.call.name) and caller.owner.kind is not Kind.SYSTEM


def failed_in_jni(calls: Sequence[Call], claims: Sequence[Claim]) -> bool:
    """Whether ART failed while it served a native library, which only reaches it through JNI."""
    caller = next((claim.call for claim in claims if claim.owner.kind is not Kind.SYSTEM), None)
    if not (caller and library_file(caller.frame) and caller.position <= MAX_JNI_DEPTH):
        return False
    above = [call for call in calls if call.position < caller.position]
    if any(call.name in evidence.CALLS_INTO_JAVA for call in above):
        return False
    modules = [call.frame.module for call in above]
    return "libart.so" in modules and all(module in evidence.ART_MODULES for module in modules)


def _may_be_a_memory_fault(crash: Crash) -> bool:
    """A console's copy of a stack often leaves the signal out."""
    is_unstated = not (crash.signal or crash.exception or crash.message)
    return crash.is_memory_fault or (is_unstated and crash.starts_at_top)


def _identity(claim: Claim) -> tuple[str, str | int | None]:
    return claim.owner.name, claim.call.name or claim.call.frame.address


def _message(crash: Crash) -> str:
    return (crash.message or "")[:MAX_MESSAGE]
