"""Writing small crash reports, and putting them through the real pipeline."""

import itertools

from crashboard.changes import STEPS, see_through
from ingest import changes, pipeline
from ingest.maintenance.recount import disagreements
from ingest.models import Change, Crash
from ingest.traces.outdated import find_outdated
from ingest.traces.refresh import refresh_pending
from ingest.uploads.receive import receive_upload
from ingest.uploads.walk_again import walk_pending
from symbols.builds import index_uploads
from symbols.builds.receive import receive_build

_pids = itertools.count(1000)


def tombstone(
    *frames,
    os="15",
    at="2026-06-15 10:00:00+0000",
    device="tokay",
    pid=None,
    signal="11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x8",
    message=None,
):
    """Write a tombstone. A frame is a function in libapp.so, or a whole "ADDRESS  PATH ..." line."""
    pid = pid or next(_pids)
    lines = [
        "*** *** *** *** *** *** *** *** *** *** *** *** *** *** *** ***",
        f"Build fingerprint: 'google/{device}/{device}:{os}/AP4A.250105.002/12701944:user/release-keys'",
        "ABI: 'arm64'",
        f"Timestamp: {at}" if at else "",
        f"pid: {pid}, tid: {pid}, name: main  >>> com.example.app <<<",
        f"signal {signal}",
        f"Abort message: '{message}'" if message else "",
        "backtrace:",
    ]
    for number, frame in enumerate(frames):
        if "  /" not in frame:
            frame = f"{0x1000 + 0x100 * number:016x}  /data/app/lib/arm64/libapp.so ({frame}+8)"
        lines.append(f"      #{number:02} pc {frame}")
    return "\n".join(filter(None, lines)) + "\n"


def backtrace(*functions, module="Engine.dylib", slide=0):
    """Write an lldb backtrace, which states no OS and no time."""
    lines = ["* thread #1, stop reason = EXC_BAD_ACCESS (code=1, address=0x10)"]
    for number, function in enumerate(functions):
        address = 0x104000000 + slide + 0x100 * number
        lines.append(f"    frame #{number}: 0x{address:016x} {module}`{function} + 8")
    return "\n".join(lines) + "\n"


def upload(project, text, **metadata):
    """Receive and process a report, and return the Upload."""
    data = text.encode() if isinstance(text, str) else text
    received, _ = receive_upload(
        project, [data], metadata=metadata, idempotency_key=str(next(_pids))
    )
    pipeline.process_pending()
    received.refresh_from_db()
    return received


def crash(project, text, **metadata) -> Crash:
    """Store a report that holds one crash, and return its row."""
    return upload(project, text, **metadata).all_crashes().get()


def settle():
    """Do what the workers do after a build or a rule changed."""
    find_outdated()
    walk_pending()
    refresh_pending()
    assert see_through(Change.objects.all()) == []


def take_one_step(change):
    changes.take_one_step(change, STEPS[change.kind])


def assert_counts_agree(project):
    assert disagreements(project) == []


def add_build(path, app_version=""):
    """Receive and index a file of builds, and let it repair the stored crashes."""
    received = receive_build([path.read_bytes()], path.name, app_version)
    index_uploads.index_pending()
    settle()
    received.refresh_from_db()
    return received
