"""Telling apart the programs that write to one log."""

from collections import defaultdict

from ingest.crash import Crash, Platform
from ingest.formats.fields import log
from ingest.formats.fields.os_versions import ANDROID
from ingest.formats.fields.times import set_time
from ingest.formats.unwrap import Document, Line


def lines_by_process(document: Document) -> list[list[Line]]:
    """Return each process's lines that no reader has taken. Only logcat shows more than one."""
    processes = defaultdict(list)
    for line in document.lines:
        if not line.is_read:
            processes[line.pid].append(line)
    return list(processes.values())


def take_stamp(crash: Crash, line: Line) -> None:
    """Give a crash what the log says about its first line."""
    if not line.stamp:
        return
    set_time(crash, line.stamp.time)
    if line.stamp.pid:
        crash.pid = int(line.stamp.pid)
    if line.stamp.level and line.stamp.tag:
        crash.platform, crash.os_name = Platform.ANDROID, ANDROID


def take_log(crash: Crash, line: Line, recent: log.RecentLines) -> None:
    """Give a crash what its process logged before its first line."""
    if line.stamp:
        log.set_log(crash, log.entries_of(recent.take(line.pid)))
