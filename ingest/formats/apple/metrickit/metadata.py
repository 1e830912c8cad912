"""What a MetricKit diagnostic says besides its stacks."""

import re
from datetime import UTC, datetime, timedelta

from ingest.crash import Crash, Kind, Termination
from ingest.formats.apple import header
from ingest.formats.apple.termination import set_stated_termination, set_termination
from ingest.formats.fields.architectures import architecture
from ingest.formats.fields.os_versions import set_os
from ingest.formats.fields.signals import ACCESS_CODES, DARWIN_SIGNALS, MACH_EXCEPTIONS
from ingest.formats.fields.times import set_time
from ingest.formats.unwrap.embedded_json import Node

# 0x10 is not in any region.     0x16fe03ff8 is in 0x16fe00000-0x16fe04000
REGION = re.compile(r"(?P<address>0x[0-9a-f]{1,16}|0) is (?:not )?in ")
#: By iOS 27's `terminationCategory`, which may come with no reason.
KILL_CODES = {
    "watchdog": Termination.WATCHDOG,
    "fileLock": Termination.HELD_LOCK,
    "taskTimeout": Termination.LATE_TASK,
}
#: Swift encodes a date as the seconds since then.
REFERENCE_DATE = datetime(2001, 1, 1, tzinfo=UTC)
MAX_SECONDS = 1 << 32


def set_origin(crash: Crash, facts: Node) -> None:
    set_os(crash, facts["osVersion"].text or _os_version(facts["osVersion"]))
    crash.arch = architecture(facts["platformArchitecture"].text)
    crash.device = facts["deviceType"].text
    crash.app_version = header.app_version(
        facts["appVersion"].text or facts["applicationVersion"].text,
        facts["appBuildVersion"].text or facts["applicationBuildVersion"].text,
    )


def _os_version(parts: Node) -> str:
    version = f"{parts['platform'].text} {parts['number'].text}"
    build = parts["buildNumber"].text
    return f"{version} ({build})" if build else version


def set_end_of_period(crash: Crash, report: Node) -> None:
    end = report["timeStampEnd"] or report["timeRange"]["end"]
    if isinstance(end.value, int | float) and 0 < end.value < MAX_SECONDS:
        crash.occurred_at = REFERENCE_DATE + timedelta(seconds=end.value)
    else:
        set_time(crash, end.text)


def set_fault(crash: Crash, facts: Node) -> None:
    if crash.kind is Kind.HANG:
        duration = _duration(facts["hangDuration"])
        crash.message = duration and f"Hang duration: {duration}"
    elif crash.kind is Kind.MEMORY:
        crash.termination = Termination(reason=Termination.OWN_LIMIT)
    else:
        _set_signal(crash, facts)
        _set_termination(crash, facts)


def _duration(measurement: Node) -> str | None:
    """Read "3 sec", or {"value": 3, "unit": "s"}."""
    value, unit = measurement["value"].value, measurement["unit"].text
    if isinstance(value, int | float) and 0 < value < MAX_SECONDS and unit:
        return f"{value:g} {unit}"
    return measurement.text


def _set_signal(crash: Crash, facts: Node) -> None:
    crash.signal = DARWIN_SIGNALS.get(facts["signal"].number or 0)
    crash.exception = MACH_EXCEPTIONS.get(facts["exceptionType"].number or 0)
    crash.message = (
        facts["objectiveCexceptionReason"]["composedMessage"].text
        or facts["exceptionReason"]["composedMessage"].text
    )
    if crash.exception == "EXC_BAD_ACCESS":
        crash.code = ACCESS_CODES.get(str(facts["exceptionCode"].number))
        if region := REGION.match(facts["virtualMemoryRegionInfo"].text or ""):
            crash.fault_address = int(region["address"], 16)


def _set_termination(crash: Crash, facts: Node) -> None:
    if reason := facts["terminationReason"].text:
        crash.causes.append(reason)
        set_stated_termination(crash, reason)
    if not crash.termination:
        set_termination(crash, None, KILL_CODES.get(facts["terminationCategory"].text or ""))
