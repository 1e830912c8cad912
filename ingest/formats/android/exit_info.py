"""An exit for low memory, as an app writes it from Android's ApplicationExitInfo.

The system keeps no trace of such an exit, so the JSON is our own:

    {"applicationExitInfo": {"reason": 3, "timestamp": 1781551612592, "pid": 4100, "pss": 912345}}
"""

from collections.abc import Iterator

from ingest.crash import Addressing, Crash, Kind, Platform, Termination
from ingest.formats.android.fingerprints import set_fingerprint
from ingest.formats.fields.architectures import architecture
from ingest.formats.fields.identity import exit_identity
from ingest.formats.fields.os_versions import ANDROID
from ingest.formats.fields.times import set_time
from ingest.formats.unwrap import Document
from ingest.formats.unwrap.embedded_json import Node

KEY = "applicationExitInfo"
KEYS = (KEY,)
LOW_MEMORY = 3
#: By the reason.
WHAT_TO_SEND = {
    4: "For a Java crash, send the event of a Sentry SDK.",
    5: "For a native crash, send the bytes of getTraceInputStream().",
    6: "For an ANR, send the bytes of getTraceInputStream().",
}
#: The constants of RunningAppProcessInfo.
IMPORTANCES = {
    100: "foreground",
    125: "foreground_service",
    200: "visible",
    230: "perceptible",
    300: "service",
    325: "top_sleeping",
    350: "cant_save_state",
    400: "cached",
}
VISIBLE = 200
KILOBYTE = 1024
#: From 2001 to 2286. A time in seconds is far below.
MILLISECONDS = range(10**12, 10**13)
MAX_DESCRIPTION = 200


def read(document: Document) -> Iterator[Crash]:
    for report in document.objects:
        if KEY not in report.node.value:
            continue
        record = report.node[KEY]
        problem = _problem(record) if report.is_whole else "is cut off or damaged."
        if problem:
            document.refusal = f"This ApplicationExitInfo {problem}"
        else:
            yield _crash(record)


def _problem(record: Node) -> str | None:
    reason = record["reason"].number
    if reason is None:
        return f'has no number as its "reason". Send getReason(), {LOW_MEMORY} for low memory.'
    if reason != LOW_MEMORY:
        advice = WHAT_TO_SEND.get(reason, "Send only low-memory exits in this form.")
        return f"has reason {reason}, not {LOW_MEMORY} (low memory). {advice}"
    if (record["timestamp"].number or 0) not in MILLISECONDS:
        return 'has no milliseconds since 1970 as its "timestamp". Send getTimestamp().'
    if not record["pid"].number:
        return 'has no number as its "pid". Send getPid().'
    return None


def _crash(record: Node) -> Crash:
    crash = Crash("exit-info", Addressing.ELF, Platform.ANDROID, Kind.MEMORY, os_name=ANDROID)
    set_fingerprint(crash, record["fingerprint"].text or "")
    crash.arch = architecture(record["abi"].text)
    crash.process, crash.pid = record["processName"].text, record["pid"].number
    timestamp = record["timestamp"].number or 0
    set_time(crash, f"{timestamp // 1000}.{timestamp % 1000:03}")
    crash.identity = exit_identity(crash, timestamp)
    if description := record["description"].text:
        crash.causes.append(description[:MAX_DESCRIPTION])

    importance = record["importance"].number
    if importance in IMPORTANCES:
        crash.tags["importance"] = IMPORTANCES[importance]
    kilobytes = record["pss"].number or record["rss"].number
    crash.termination = Termination(
        reason="LOW_MEMORY",
        in_foreground=importance <= VISIBLE if importance else None,
        footprint=kilobytes * KILOBYTE if kilobytes else None,
    )
    return crash
