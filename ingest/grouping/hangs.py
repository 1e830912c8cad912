"""What a hung main thread is doing, where none of its frames is the app's."""

from collections.abc import Sequence

from ingest.crash import Language
from ingest.grouping.calls import Call
from ingest.grouping.rules import Role

_POLLS = ("android.os.MessageQueue.nativePollOnce", "android::Looper::pollInner")
_FRAMEWORK = ("android.", "androidx.", "com.android.")
#: Every call to another process passes through these.
_BINDER = "android.os.Binder"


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
