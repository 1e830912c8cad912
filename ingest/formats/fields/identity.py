"""What makes one occurrence of a crash the same in every file that holds it."""

from datetime import UTC
from hashlib import blake2b

from ingest.crash import Crash
from ingest.formats.fields.frames import hex_id

#: A random UUID has about 14 different digits; one that was typed over has a few.
MIN_DISTINCT_DIGITS = 6


def android_identity(crash: Crash) -> str | None:
    """Identify a tombstone by its build, process, thread and time. Play Console blanks the pid."""
    if not (crash.pid and crash.tid and crash.occurred_at):
        return None
    # A log layout may leave out the year, the zone or the microseconds.
    time = f"{crash.occurred_at:%m-%d %H:%M:%S.%f}"[:-3]
    return _hash("android", crash.device, crash.os_build, crash.pid, crash.tid, time)


def exit_identity(crash: Crash, timestamp: int) -> str:
    """Identify an ApplicationExitInfo. The build is left out, since an update may follow it."""
    return _hash("exit", crash.process, crash.pid, timestamp)


def apple_identity(crash: Crash, incident: str | None) -> str | None:
    """Identify a report by its incident id or, where that is missing or redacted, by its facts."""
    incident = hex_id(incident)
    if incident and len(set(incident)) >= MIN_DISTINCT_DIGITS:
        return _hash("incident", incident)
    time = crash.occurred_at
    if not (time and time.tzinfo and crash.frames and (crash.pid or 0) > 1):
        return None
    # The load address, which is random for each launch or boot, tells devices apart.
    second = time.astimezone(UTC).replace(microsecond=0)
    return _hash("process", incident, crash.process, crash.pid, second, crash.frames[0].address)


def _hash(*facts: object) -> str:
    return blake2b(repr(facts).encode(), digest_size=16).hexdigest()
