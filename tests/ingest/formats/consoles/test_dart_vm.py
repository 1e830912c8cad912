from ingest.grouping import sign
from tests.ingest.formats.consoles.samples import DART
from tests.ingest.formats.samples import crashes, names, only, prefixed, refusal

CHECK = "../../runtime/vm/object.cc: 157: error: unreachable code"
FAILED_CHECK = f"""\
{CHECK}
version=2.17.0 (stable) (Mon May 9 10:36:47 2022 +0200) on "macos_x64"
pid=4100, thread=5383, isolate_group=main(0x55c1a44a7000), isolate=main(0x55c1a4698800)
  pc 0x000055c1a1841b1c fp 0x00007ff2cb47d150 dart::Profiler::DumpStackTrace(void*)+0x7c
  pc 0x000055c1a1841c1c fp 0x00007ff2cb47d170 Dart_DumpNativeStackTrace+0x1a
  pc 0x000055c1a15d7c34 fp 0x00007ff2cb47d230 dart::Assert::Fail(char const*, ...) const+0x84
  pc 0x000055c1a17f876c fp 0x00007ff2cb47d270 dart::Field::Offset() const+0x9c
-- End of DumpStackTrace
[exit     : sp(0) fp(0x76e35fafa8) pc(0)]
"""


def test_a_signal():
    crash = only(DART)
    assert (crash.signal, crash.code, crash.fault_address) == ("SIGSEGV", "SEGV_MAPERR", 0x18)
    assert (crash.os_name, crash.arch, crash.pid, crash.tid) == ("Android", "arm64", 4100, 4123)
    assert names(crash.frames) == ["ink::Pen::draw(int)", None, None, "Page.paint"]
    assert (crash.frames[1].module, crash.frames[1].image_offset) == ("libflutter.so", 0x1961A1C)
    assert not crash.partial


def test_a_failed_check_is_titled_by_the_code_that_made_it():
    crash = only(FAILED_CHECK)
    assert (crash.message, crash.os_name, crash.arch) == (CHECK, "macOS", "x86_64")
    assert sign(crash).title == "dart::Field::Offset: unreachable code"


def test_a_failed_check_with_no_stack():
    assert only(FAILED_CHECK[: FAILED_CHECK.index("  pc")]).message == CHECK


def test_in_logcat():
    assert only(prefixed("E/DartVM  ( 4100): ", DART)).frames == only(DART).frames


def test_the_layout_before_dart_2_3():
    crash = only(
        "===== CRASH =====\nsi_signo=Bus error: 10(10), si_code=2, si_addr=(nil)\n"
        "  [0x00007fb0ea9d7713] dart::Heap::Collect()\n  [0x00007fb0ea5de477] Unknown symbol\n"
    )
    assert (crash.signal, crash.fault_address) == ("SIGBUS", 0)
    assert names(crash.frames) == ["dart::Heap::Collect()", None]


def test_a_dump_that_is_cut_at_either_end_is_partial():
    assert only(DART[: DART.index("-- End")]).partial
    assert not only(DART[DART.index("  pc 0x00000076dafc5") :]).starts_at_top


def test_two_dumps():
    assert len(crashes(DART + FAILED_CHECK)) == 2


def test_a_banner_or_a_compilers_error_alone_is_no_crash():
    assert refusal(f"===== CRASH =====\n{CHECK}\n")


def test_the_log_before_a_dump():
    crash = only("I/flutter ( 4100): opened\n" + prefixed("E/DartVM  ( 4100): ", DART))
    assert [line.text for line in crash.log] == ["opened"]


def test_a_failed_check_before_dart_2_3():
    dump = "Dumping native stack trace for thread 101b\n  [0xa2ed1000] dart::Heap::Collect()\n"
    crash = only(f"{CHECK}\n{dump}-- End of DumpStackTrace\n")
    assert (crash.message, names(crash.frames)) == (CHECK, ["dart::Heap::Collect()"])
