"""Findings about the locks that a hung main thread waits for."""

from crashboard.upstream.findings.evidence import Finding
from ingest.crash import Crash
from ingest.formats.android.anr.locks import DEADLOCK, MAIN_WAITS


def awaited_lock(crash: Crash) -> Finding | None:
    """The causes name the other threads, which a finding must not take upstream."""
    if DEADLOCK in crash.causes:
        text = "Threads are deadlocked, and the main thread waits for one of their locks."
        evidence = "Following each lock to the thread that holds it leads in a circle."
        return Finding("deadlock", text, True, evidence)
    if any(cause.startswith(MAIN_WAITS) for cause in crash.causes):
        text = "The main thread waits for a lock. What its holder is doing causes the hang."
        return Finding("lock_wait", text, True, "The trace names the thread that holds the lock.")
    return None
