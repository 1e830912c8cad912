"""From the dumps of a hang to a crash, whose stack is the main thread's."""

import re
from collections.abc import Iterator

from ingest.crash import Crash, Kind, Thread
from ingest.formats import not_a_crash
from ingest.formats.android.anr.dumps import Dump, dumps_in
from ingest.formats.android.anr.locks import lock_chain
from ingest.formats.android.anr.selection import hangs_among
from ingest.formats.android.anr.threads import PLAY_HINT, DumpedThread
from ingest.formats.android.fingerprints import set_fingerprint
from ingest.formats.android.header import new_crash
from ingest.formats.fields.architectures import architecture
from ingest.formats.fields.identity import android_identity
from ingest.formats.fields.times import set_time
from ingest.formats.unwrap import Document

MARKERS = (" tid=1 ", " systid=", '" sysTid=', "----- pid ", "Waiting Channels: ")
#: A main thread that is pasted without its heading has only one of these.
HEADLESS_MARKERS = ("at android.app.ActivityThread.main", PLAY_HINT)
# == dumpstate: 2026-03-04 10:11:12
BUGREPORT = re.compile(r"== dumpstate: \d")
BUGREPORT_HEAD = 4_096


def read(document: Document) -> Iterator[Crash]:
    text = document.text
    if not (document.has_any(MARKERS) or _may_be_headless(document)):
        return
    if BUGREPORT.search(text, 0, BUGREPORT_HEAD):
        has_anr = "------ VM TRACES AT LAST ANR (" in text
        document.refusal = not_a_crash.BUGREPORT_ANR if has_anr else not_a_crash.NOTHING
        return
    for dumps in hangs_among(dumps_in(document.lines), text):
        if crash := _crash(dumps):
            for dump in dumps:
                for line in dump.lines:
                    line.is_read = True
            yield crash


def _may_be_headless(document: Document) -> bool:
    """Any exception that a tombstone's log has on the main thread ends with such a line too."""
    for marker in HEADLESS_MARKERS:
        untagged = (line.text for line in document.lines if not line.tag)
        if marker in document.text and any(marker in text for text in untagged):
            return True
    return False


def _crash(dumps: list[Dump]) -> Crash | None:
    crash = new_crash("anr")
    crash.kind, crash.thread_name = Kind.HANG, "main"
    for dump in dumps:
        if main := dump.main_thread():
            _set_facts(crash, [dump, *dumps], pid=dump.pid or main.system_tid)
            _set_threads(crash, main, dump.threads)
            return crash
    # A process that is frozen, or stuck in the kernel, cannot list its threads.
    channel = next((dump.waiting_channel for dump in dumps if dump.waiting_channel), None)
    if not channel:
        return None
    _set_facts(crash, dumps, pid=dumps[0].pid)
    if channel != "0":
        crash.causes = [f"The main thread waits in the kernel, in {channel}."]
    return crash


def _set_facts(crash: Crash, dumps: list[Dump], pid: int | None) -> None:
    """Take each fact from the first dump that states it."""
    header: dict[str, str] = {}
    for dump in dumps:
        header = dump.header | header
    crash.pid = crash.tid = pid
    command = header.get("Cmd line") or header.get("App ID") or ""
    crash.process = command.partition(" ")[0] or None
    crash.app_version = header.get("App version")
    crash.message = header.get("Subject")
    crash.arch = architecture(header.get("ABI"))
    set_fingerprint(crash, header.get("Build fingerprint", ""))
    set_time(crash, dumps[0].time or header.get("Crash time"))
    crash.identity = android_identity(crash)


def _set_threads(crash: Crash, main: DumpedThread, threads: list[DumpedThread]) -> None:
    crash.frames, crash.starts_at_top = main.frames, main.starts_at_top
    chain = lock_chain(main, threads)
    crash.causes = chain.causes
    placed = {id(thread) for thread in (main, *chain.holders)}
    others = [thread for thread in threads if id(thread) not in placed]
    for thread in (*chain.holders, *others):
        if thread.frames:
            crash.threads.append(Thread(thread.title, thread.frames))
