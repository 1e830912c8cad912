"""Why a system ends an app that has not crashed, and whether the app's stack then matters."""

from typing import NamedTuple

from ingest.crash import Crash, Kind, Termination


class Kill(NamedTuple):
    #: Goes into signatures, so it must not change.
    name: str
    title: str
    explanation: str
    #: The stack shows what the app was killed for, and not just where it happened to be.
    stack_counts: bool = False
    #: The reason alone tells one bug.
    is_specific: bool = False


WATCHDOG = Kill(
    "watchdog",
    "Watchdog kill",
    "The watchdog killed the app, because its main thread did not respond in time.",
    stack_counts=True,
)
HELD_LOCK = Kill(
    "held lock",
    "Killed for holding a file lock",
    "The system killed the app, because it held a lock on a file or an SQLite database when it "
    "was suspended. Any thread may have held it.",
    stack_counts=True,
)
LATE_TASK = Kill(
    "late task",
    "Killed for an unfinished background task",
    "The system killed the app, because a background task did not end in the time allowed.",
)
CODE_SIGNING = Kill(
    "code signing",
    "Killed for an invalid code signature",
    "The system killed the app over a code signature. Causes are an expired profile, a changed or "
    "unsigned library, code made at run time, and a jump into data.",
    stack_counts=True,
)
_BY_CODE = {
    Termination.WATCHDOG: WATCHDOG,
    Termination.HELD_LOCK: HELD_LOCK,
    Termination.LATE_TASK: LATE_TASK,
    0x2182BAD3: LATE_TASK,  # of a URL session
    0x2182BAD4: LATE_TASK,  # a fetch
    0xC00010FF: Kill(
        "heat",
        "Killed because the device was too hot",
        "The system killed the app, because the device was too hot. Other apps or the "
        "surroundings may have heated it.",
    ),
    0xBAADCA11: Kill(
        "unreported call",
        "Killed for not reporting a call to CallKit",
        "The system killed the app, because it got a VoIP push and reported no call to CallKit.",
    ),
    0xBAD22222: Kill(
        "frequent resumes",
        "Killed for resuming too often",
        "The system killed the VoIP app, because it resumed too often.",
    ),
    0xDEADFA11: Kill(
        "force quit",
        "Force quit by the user",
        "The user forced the app to quit, as people do when it has stopped responding.",
        stack_counts=True,
    ),
    0x2BAD45EC: Kill(
        "insecure drawing",
        "Killed for drawing on the lock screen",
        "The system killed the app, because it drew on the screen while the device was locked.",
    ),
    0xBADDD15C: Kill(
        "disk space",
        "Killed to free disk space",
        "The system killed the app in order to delete caches, because the disk was nearly full.",
    ),
    0xD00D2BAD: Kill(
        "system resources",
        "Killed for using too many system resources",
        "The system killed the app, because it used too much of a resource that all apps share.",
    ),
    0xC51BAD01: Kill(
        "background CPU",
        "Killed for using too much CPU in the background",
        "watchOS killed the app, because a background task used too much CPU time.",
    ),
    0xC51BAD02: LATE_TASK,  # on watchOS
    0xC51BAD03: LATE_TASK,  # on a watch too busy to give it the time
}
#: These manage apps, and end one only from outside.
_SUPERVISORS = ("FRONTBOARD", "SPRINGBOARD", "RUNNINGBOARD", "ASSERTIOND", "CAROUSEL", "WATCHDOG")


def kill_of(crash: Crash) -> Kill | None:
    """Return why the system killed the app. None if it faulted, ended itself or lacked memory."""
    termination = crash.termination
    if not termination or crash.kind is not Kind.NATIVE:
        return None
    if termination.code in _BY_CODE:
        return _BY_CODE[termination.code]
    if termination.namespace == "TCC":
        return _privacy_kill(termination.reason)
    if termination.namespace == "CODESIGNING":
        # Address 0 is not signed either, but a jump there is a plain bug.
        return None if crash.fault_address == 0 else CODE_SIGNING
    is_sent = crash.exception == "EXC_CRASH" and crash.signal == "SIGKILL"
    is_from_outside = is_sent or termination.namespace in (*_SUPERVISORS, None)
    if not is_from_outside or termination.namespace == "DYLD":
        return None
    explanation = "The system killed the app, which had not crashed."
    return Kill(termination.label, f"Killed by the system ({termination.label})", explanation)


def _privacy_kill(usage_key: str | None) -> Kill:
    if not usage_key:
        explanation = (
            "The system killed the app over access to private data. As a rule, its Info.plist "
            "lacks a usage description."
        )
        return Kill("privacy", "Killed for a privacy violation", explanation)
    explanation = (
        f"The system killed the app, because it asked for private data and its Info.plist has no "
        f"{usage_key}."
    )
    title = f"Killed for a missing {usage_key}"
    return Kill(f"privacy {usage_key}", title, explanation, is_specific=True)
