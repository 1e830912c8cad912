"""What a hung main thread is doing, where none of its frames is the app's."""

from collections.abc import Sequence

from ingest.crash import Language
from ingest.grouping.calls import Call
from ingest.grouping.libraries import is_system
from ingest.grouping.rules import Role

_POLLS = ("android.os.MessageQueue.nativePollOnce", "android::Looper::pollInner")
_FRAMEWORK = ("android.", "androidx.", "com.android.")
#: Every call to another process passes through these.
_BINDER = "android.os.Binder"
_RUN_LOOP = ("__CFRunLoopServiceMachPort", "__CFRunLoopRun")
_EVENT_LOOPS = ("GraphicsServices", "HIToolbox", "com.apple.HIToolbox")


def idle_call(calls: Sequence[Call]) -> Call | None:
    """Return the call in which Android's main thread waits, if it has nothing to do."""
    for call in calls:
        if call.name in _POLLS:
            return call
        # Input events are handled inside the poll, so code above it is at work.
        if call.frame.language or call.role is Role.ROOT or (call.name and call.is_accountable):
            break
    return None


def framework_call(calls: Sequence[Call]) -> Call | None:
    """Return Android's top Java method. The locks and system calls above it are in any hang."""
    for call in calls:
        if call.role is Role.ROOT:
            break
        name = call.name if call.frame.language is Language.JAVA else None
        if name and name.startswith(_FRAMEWORK) and not name.startswith(_BINDER):
            return call
    return None


def waits_for_events(calls: Sequence[Call]) -> bool:
    """Whether an Apple app's main thread is in its run loop, with nothing to do."""
    rest = list(calls)
    while rest and _is_receiving(rest[0]):
        del rest[0]
    if not rest or len(rest) == len(calls):
        return False
    if rest[0].name:
        return rest[0].name in _RUN_LOOP and not _is_run_by_the_app(rest)
    # Without names, the run loop shows as Core Foundation directly above the event loop.
    modules = [call.frame.module or "" for call in rest]
    below = [module for module in modules if not module.endswith("CoreFoundation")]
    is_in_loop = bool(below) and below[0] != modules[0] and below[0] in _EVENT_LOOPS
    return is_in_loop and not _is_run_by_the_app(rest)


def _is_receiving(call: Call) -> bool:
    if call.name:
        return call.name.startswith("mach_msg")
    return call.frame.module == "libsystem_kernel.dylib"


def _is_run_by_the_app(calls: Sequence[Call]) -> bool:
    """Tell a run loop that the app's code spins, inside the main one, to wait for something."""
    has_own_code = False
    for call in calls:
        if has_own_code and (call.name in _RUN_LOOP or call.frame.module in _EVENT_LOOPS):
            return True
        has_own_code = has_own_code or bool(call.frame.module and not is_system(call.frame))
    return False
