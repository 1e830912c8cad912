"""ANR traces and translated apps, through the pipeline with their builds."""

from ingest.models import Crash
from ingest.uploads.full_report import full_report
from tests.ingest.formats.samples import names
from tests.support import crashy, java_app
from tests.support.builds import add_builds
from tests.support.crashes import crash, upload

NATIVE = crashy.tombstone().partition("backtrace:\n")[2]
JAVA = f"  at a.a.a(r8-map-id-{java_app.BUILD_ID}{'0' * 32}:2)\n"
TRACE = f"""\
----- pid 4242 at 2026-03-04 10:11:12.123456789+0100 -----
Cmd line: com.example.crashy
ABI: 'arm64'
"main" prio=5 tid=1 Blocked
{JAVA}  - waiting to lock <0x01> (a java.lang.Object) held by thread 9

"Decoder" prio=5 tid=9 Native
{NATIVE.replace("#", "native: #")}{JAVA}
"""


def test_a_hang_is_named_by_builds_and_mappings_and_counts_once(project):
    add_builds(crashy.UNSTRIPPED)
    add_builds(java_app.MAPPING, name=java_app.NAME)
    hang = crash(project, TRACE)
    upload(project, f"From /data/anr:\n{TRACE}")

    assert Crash.objects.count() == 1
    assert hang.report.frames[0].function == "com.example.Player.play"
    (holder,) = full_report(hang).threads
    assert names(holder.frames[:-1]) == crashy.FUNCTIONS
    assert holder.frames[-1].function == "com.example.Player.play"


def test_a_translated_crash_joins_the_issue_of_arm_devices(project):
    add_builds(crashy.UNSTRIPPED)
    header = crashy.tombstone(pid=7).partition("backtrace:\n")[0]
    translated = crash(
        project,
        header.replace("'arm64'", "'x86_64'\nGuest architecture: 'arm64'")
        + "backtrace:\n#00 pc 00001234  /system/lib64/libndk_translation.so\n"
        + f"--- --- --- ---\nGuest thread information for tid: 7\nbacktrace:\n{NATIVE}",
    )
    assert names(translated.report.frames) == crashy.FUNCTIONS
    assert translated.issue == crash(project, crashy.tombstone()).issue
