import pytest

from crashboard.upstream.findings.rules import findings_for
from ingest.grouping import sign
from tests.ingest.formats.samples import THREADTIME, crashes, message, names, only, prefixed, zipped

LIBRARY = "/data/app/com.example.notes-1/lib/arm64/libink.so"
TRANSLATOR = "/system/lib64/libndk_translation.so"
HEADER = """\
*** *** *** *** *** *** *** ***
Build fingerprint: 'acme/sdk_x86_64/emu64xa:16/BP2A.250605.031/1:user/release-keys'
ABI: 'x86_64'
Guest architecture: 'arm64'
Timestamp: 2026-03-04 10:11:12.123456789+0100
pid: 4100, tid: 4123, name: Worker  >>> com.example.notes <<<
signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x0000000000000018
    rax 0000000000000000  rip 0000700000001000
"""
HOST = f"""\
2 total frames
backtrace:
      #00 pc 0000000000001a2b  /memfd:exec (deleted)
      #01 pc 0000000000220000  {TRANSLATOR} (berberis::ExecuteGuest()+216)
"""
GUEST = f"""\
    x0  0000000000000007  pc  0000007000003000
1 total frames
backtrace:
      #00 pc 0000000000001000  {LIBRARY} (ink::draw()+8)
"""
RULE = "--- --- --- --- --- --- --- ---\n"
OTHER_THREAD = (
    f"{RULE}pid: 4100, tid: 4124, name: Audio  >>> com.example.notes <<<\n{HOST}"
    f"{RULE}Guest thread information for tid: 4124\n{GUEST.replace('draw', 'play')}"
)
FILE = f"{HEADER}{HOST}{RULE}Guest thread information for tid: 4123\n{GUEST}{OTHER_THREAD}"
# The log has the heading of every guest thread's stack, but only the crashed one's frames.
LOG = prefixed(THREADTIME, f"{HEADER}{HOST}{GUEST}5 total frames\nbacktrace:\n")


def thread(tid, name, function, path, *registers):
    frame = message((1, 0x1000), (4, function), (6, path))
    return message((1, tid), (2, message((2, name), *registers, (4, frame))))


PROTOBUF = message(
    (1, 3),
    (2, "acme/sdk_x86_64/emu64xa:16/BP2A.250605.031/1:user/release-keys"),
    (4, "2026-03-04 10:11:12.123456789+0100"),
    (5, 4100),
    (6, 4123),
    (10, message((2, "SIGSEGV"))),
    (16, thread(4123, "Worker", "berberis::ExecuteGuest()", TRANSLATOR)),
    (16, thread(4124, "Audio", "berberis::ExecuteGuest()", TRANSLATOR)),
    (24, 1),
    (25, thread(4124, "", "ink::play()", LIBRARY)),
    (25, thread(4123, "", "ink::draw()", LIBRARY, (3, message((1, "x0"), (2, 7))))),
)


@pytest.mark.parametrize(
    "data",
    [FILE, LOG, LOG[LOG.index(f"{THREADTIME}pid") :], PROTOBUF],
    ids=["file", "log", "cut", "pb"],
)
def test_the_stack_is_the_guests(data):
    crash = only(data)
    assert (names(crash.frames), crash.arch, crash.partial) == (["ink::draw()"], "arm64", False)
    assert crash.registers["x0"] == 7
    assert "rip" not in crash.registers
    assert crash.threads[0].name == "Worker, in the translator"
    assert crash.tags == {"host_arch": "x86_64"}
    assert names(crash.threads[0].frames)[-1] == "berberis::ExecuteGuest()"


@pytest.mark.parametrize("data", [FILE, PROTOBUF], ids=["file", "pb"])
def test_other_threads_have_both_stacks(data):
    host, guest = only(data).threads[1:]
    assert (host.name, guest.name) == ("Audio (4124)", "Audio (4124), translated code")
    assert names(guest.frames) == ["ink::play()"]


def test_all_copies_count_once_even_if_one_lacks_the_guest():
    copies = {"cut": HEADER + HOST, "file": FILE, "log": LOG, "pb": PROTOBUF}
    for members in (copies, {"cut": HEADER + HOST + OTHER_THREAD, "log": LOG}):
        (crash,) = crashes(zipped(members))
        assert (names(crash.frames), crash.arch) == (["ink::draw()"], "arm64")


def test_different_bugs_sign_apart():
    assert sign(only(LOG)).key != sign(only(LOG.replace("draw", "save"))).key


def test_a_crash_in_the_hosts_own_code_keeps_its_stack():
    crash = only(FILE.replace(TRANSLATOR, "/system/lib64/libhwui.so"))
    assert (crash.frames[1].module, crash.arch) == ("libhwui.so", "x86_64")


@pytest.mark.parametrize(
    "rest",
    ["", OTHER_THREAD, OTHER_THREAD.replace(HOST, "")],
    ids=["alone", "other", "other, no host"],
)
def test_without_a_guest_stack_the_translator_is_not_blamed(rest):
    crash = only(HEADER + HOST + rest)
    signature = sign(crash)
    assert crash.arch == "x86_64"
    assert (signature.title, signature.weak) == ("Crash in translated code, on thread Worker", True)
    assert "translated_code" in [finding.kind for finding in findings_for(crash)]


def test_without_a_guest_stack_the_java_caller_tells_bugs_apart():
    caller = "      #02 pc 00001000  /data/app/a/oat/x86_64/base.odex (com.example.Pen.draw+8)\n"
    assert "com.example.Pen.draw" in sign(only(HEADER + HOST + caller)).title
