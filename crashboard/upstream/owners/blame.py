"""When the code on top of a stack only reports a mistake that was made elsewhere."""

from collections import Counter
from collections.abc import Sequence

from crashboard.upstream.findings.evidence import bad_address
from crashboard.upstream.findings.rules import blames_the_caller
from crashboard.upstream.findings.stack import stack_overflow
from crashboard.upstream.owner_rules import Kind
from crashboard.upstream.owners import evidence
from crashboard.upstream.owners.attribution import Claim
from crashboard.upstream.owners.messages import MAX_MESSAGE
from ingest.crash import Crash
from ingest.crash import Kind as CrashKind
from ingest.grouping.calls import Call

#: A function that is on the stack this often calls itself.
MIN_RECURSION = 8
#: What passes an error on is near the top, under the frames that end the process.
MAX_RELAY_DEPTH = 20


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
    is_cxx = "__cxa_throw" in names or "exception of type" in message
    return (not is_cxx or "NSException" in message) and blames_the_caller(crash)


def used_a_released_object(crash: Crash, calls: Sequence[Call]) -> bool:
    is_on_top = bool(calls) and calls[0].name in evidence.USERS_OF_OBJECTS
    return is_on_top and (crash.exception == "EXC_BAD_ACCESS" or crash.signal == "SIGSEGV")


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
    if len(claims) < 2 or bad_address(crash) is None:
        return False
    system, caller = claims[:2]
    is_direct = system.call.position == 0 and caller.call.position == 1
    return is_direct and bool(system.call.name) and caller.owner.kind is not Kind.SYSTEM


def _identity(claim: Claim) -> tuple[str, str | int | None]:
    return claim.owner.name, claim.call.name or claim.call.frame.address


def _message(crash: Crash) -> str:
    return (crash.message or "")[:MAX_MESSAGE]
