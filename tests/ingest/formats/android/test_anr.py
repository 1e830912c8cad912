import textwrap

import pytest

from crashboard.upstream.findings.rules import findings_for
from ingest.crash import Kind, Language
from ingest.formats import not_a_crash
from ingest.grouping import sign
from tests.ingest.formats.samples import (
    ANR,
    TOMBSTONE,
    crashes,
    names,
    only,
    prefixed,
    reading,
    refusal,
    zipped,
)
from tests.ingest.formats.test_unwrap import LINE_WRAPPINGS
from tests.support import sentry_events as events

MAIN = [
    "com.example.notes.Store.load",
    "com.example.notes.Editor.onResume",
    "android.os.Looper.loop",
    "android.app.ActivityThread.main",
    "java.lang.reflect.Method.invoke",
]
BYSTANDER = (
    ANR[ANR.index("----- pid") :]
    .replace("4100", "900")
    .replace("Cmd line: com.example.notes", "Cmd line: system_server")
)
THREADS = ANR[ANR.index('"main" prio') : ANR.index("----- end")]
CHANNELS = ANR[ANR.index("----- Waiting") :]
STACK = """\
#00 pc 0x4df5c libc.so (syscall + 28) (BuildId: ffeeddccbbaa99887766554433221100)
#01 pc 0x11234 libink.so (ink::Page::write() + 52) (BuildId: 00112233445566778899aabbccddeeff)
  at com.example.notes.Store.write (Native method)
  at android.app.ActivityThread.main (ActivityThread.java:7872)
"""
STACK_NAMES = ["syscall", "ink::Page::write()", "com.example.notes.Store.write", MAIN[3]]
BUGREPORT = f"""\
========================================================
== dumpstate: 2026-03-04 10:20:00
------ VM TRACES JUST NOW (/data/anr/dumptrace_a1: 2026-03-04 10:20:01) ------
{BYSTANDER}
------ VM TRACES AT LAST ANR (/data/anr/anr_2026-03-04-10-11-12-000: 2026-03-04 10:11:14) ------
{ANR}"""


def waiting(name, tid, holder=None):
    text = f'"{name}" prio=5 tid={tid} Blocked\n  at com.example.Job.step{tid}(Job.kt:1)\n'
    if holder:
        text += f"  - waiting to lock <0x01> (a com.example.Lock{holder}) held by thread {holder}\n"
    return text + "\n"


def thread_names(crash):
    return [thread.name for thread in crash.threads]


def test_a_trace_is_a_hang_of_the_main_thread():
    crash = only(ANR)
    assert (crash.kind, crash.format, crash.process) == (Kind.HANG, "anr", "com.example.notes")
    assert (crash.os_version, crash.device, crash.arch) == ("15", "acme comet", "arm64")
    assert crash.occurred_at.isoformat() == "2026-03-04T10:11:12.123456+01:00"
    assert crash.message.startswith("Input dispatching timed out")
    assert names(crash.frames) == MAIN
    top, bottom = crash.frames[0], crash.frames[-1]
    assert (top.language, top.file, top.line) == (Language.JAVA, "Store.kt", 31)
    assert (bottom.file, bottom.line, crash.partial) == (None, None, False)
    assert sign(crash).title == "Hang in Store.load"


def test_the_holder_of_the_lock_is_named_and_comes_first():
    crash = only(ANR)
    assert crash.causes == [
        "The main thread waits for a lock (com.example.notes.Store) held by thread “Saver”."
    ]
    assert thread_names(crash) == ["Saver (4123)", "Signal Catcher (4106)"]
    native = crash.threads[0].frames[1]
    assert (native.module, native.image_offset) == ("libink.so", 0x11234)
    assert native.build_id == "00112233445566778899aabbccddeeff00112233"
    assert [finding.kind for finding in findings_for(crash)] == ["hang", "lock_wait"]


@pytest.mark.parametrize(
    ("last_holder", "kind"), [(None, "lock_wait"), (1, "deadlock"), (7, "deadlock")]
)
def test_a_chain_of_locks_is_followed(last_holder, kind):
    text = waiting("idle", 3) + waiting("B", 5, last_holder) + waiting("main", 1, 7)
    crash = only(text + waiting("A", 7, 5))
    assert thread_names(crash) == ["A (7)", "B (5)", "idle (3)"]
    assert crash.causes[1] == "Thread “A” waits for a lock (com.example.Lock5) held by thread “B”."
    assert [finding.kind for finding in findings_for(crash)] == ["hang", kind]


def test_a_holder_that_was_not_pasted():
    assert "thread 7, which is not listed" in only(waiting("main", 1, 7)).causes[0]


@pytest.mark.parametrize(
    "heading",
    [
        '"main" tid=1 Native',
        '"main" tid=1 Native\n"main" prio=5 tid=1 Native',
        '"com.example.notes" prio=5 tid=1 Native',
        '"m.example.notes" sysTid=4100',
        "main (native):tid=1 systid=4100",
        "main (native)\ntid=1 systid=4100\nTriggered ANR",
        "com.example.notes (native):tid=4100 systid=4100",
        "We see this ANR a lot:\n",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\n\n"])
def test_the_headings_of_consoles(heading, line_end):
    crash = only(f"{heading}\n{STACK}".replace("\n", line_end))
    assert (crash.kind, names(crash.frames)) == (Kind.HANG, STACK_NAMES)


@pytest.mark.parametrize("length", [2, 4])
def test_play_consoles_hint_between_frames_with_no_heading(length):
    top, *rest = STACK.splitlines(keepends=True)[:length]
    hint = "This routine is blocking the main thread, causing an ANR. Learn more\n\n"
    crash = only("".join([top, hint, *rest]))
    assert (crash.kind, names(crash.frames)) == (Kind.HANG, STACK_NAMES[:length])


def test_several_main_threads_with_no_heading():
    first, second = crashes(f"{STACK}\nAnd also\n\n{STACK.replace('write', 'read')}")
    assert (names(first.frames), len(second.frames)) == (STACK_NAMES, 4)


def test_a_crash_with_its_java_stack_is_no_hang():
    assert only(f"SIGSEGV(SEGV_MAPERR)\n{STACK}").kind is Kind.NATIVE


def test_a_crashlytics_download():
    crash = only(
        "# Crashlytics - Stack trace\n# Application: com.example.notes\n# Version: 1.2 (34)\n"
        "# Date: Wed Mar 04 2026 10:11:12 GMT+0100 (Central European Standard Time)\n\n"
        "main (blocked):tid=1 systid=4100 | waiting to lock <0x01> (a.Lock) held by thread 9\n"
        f"       at com.example.notes.Store.load(Store.kt:31)\n\nSaver (native):tid=9 systid=4123\n{STACK}"
    )
    assert (crash.process, crash.app_version) == ("com.example.notes", "1.2")
    assert "“Saver”" in crash.causes[0]
    assert crash.identity


def test_xcrash():
    crash = only(
        "*** *** *** *** *** *** *** ***\nTombstone maker: 'xCrash 3.0.0'\nCrash type: 'anr'\n"
        "Crash time: '2026-03-04T10:11:12.123+0100'\nApp ID: 'com.example.notes'\n"
        "App version: '1.2'\nBuild fingerprint: 'acme/comet/comet:15/AP3A.240905.015/1:user/k'\n"
        "ABI: 'arm64'\npid: 4100  >>> com.example.notes <<<\n\n--- --- --- --- --- ---\n"
        f"Cmd line: com.example.notes\nMode: ART DumpForSigQuit\n{THREADS}\n+++ +++ +++ +++\n"
    )
    assert (crash.app_version, crash.os_version, names(crash.frames)) == ("1.2", "15", MAIN)
    assert crash.identity == only(ANR).identity


def test_java_methods_that_were_unwound_as_machine_code():
    crash = only(
        '----- pid 7 at 2026-03-04 10:11:12 -----\n"notes" sysTid=7\n'
        "  #00 pc 00001234  /system/lib/libc.so (read+4)\n"
        "  #01 pc 02001234  /memfd:jit-cache (deleted) (java.io.FileInputStream.read+20)\n"
        "  #02 pc 02005678  /memfd:jit-cache (deleted) (com.example.notes.Store.load+20)\n"
    )
    assert sign(crash).key == sign(only(ANR)).key


def test_waiting_channels_alone():
    crash = only(CHANNELS.replace("futex_wait_queue_me", "do_freezer_trap"))
    assert (crash.kind, crash.frames, crash.process) == (Kind.HANG, [], "com.example.notes")
    assert crash.causes == ["The main thread waits in the kernel, in do_freezer_trap."]


def test_only_the_process_that_hung():
    assert only(ANR + BYSTANDER).pid == 4100
    assert only(CHANNELS + BYSTANDER).pid == 4100
    assert only(ANR[ANR.index('"main" prio') :] + BYSTANDER).pid == 4100
    assert refusal(ANR[ANR.index('"Saver"') :] + BYSTANDER) == not_a_crash.ANR


def test_copies_count_once_and_other_hangs_count_apart():
    assert len(crashes(zipped({"exit": ANR, "anr": ANR + BYSTANDER}))) == 1
    assert len(crashes(f"Here it waits:\n{THREADS}\nThe whole file:\n{ANR}")) == 1
    later = ANR.replace("10:11:12", "10:21:12")
    for second in (later, later.partition("\n")[2], ANR.replace("4100", "4200")):
        assert len({crash.identity for crash in crashes(ANR + second)}) == 2
    assert len(crashes(f'"main" tid=1 Native\n{STACK}\nAnd this:\n{THREADS}')) == 2


def test_a_crash_of_the_same_thread_is_another_occurrence():
    tombstone = TOMBSTONE.replace("4123", "4100").replace("10:11:12", "10:11:20")
    by_kind = {crash.kind: crash for crash in crashes(ANR + tombstone)}
    assert names(by_kind[Kind.HANG].frames) == MAIN
    assert len(by_kind[Kind.NATIVE].frames) == 4


def test_an_exception_below_the_trace_is_not_part_of_it():
    text = f'"main" tid=1 Native\n{STACK}java.lang.RuntimeException: x\n  at a.b.C.d(C.java:1)\n'
    assert names(only(text).frames) == STACK_NAMES


@pytest.mark.parametrize(
    "text",
    [
        prefixed("03-04 10:11:12.345  4100  4123 F m.example.notes: runtime.cc:708] ", THREADS),
        prefixed("I/dalvikvm( 4100): ", THREADS),
        f"Runtime aborting...\nAll threads:\n{THREADS}",
        f"JNI DETECTED ERROR IN APPLICATION: jobject is null\n{THREADS}",
        '"main" prio=5 tid=1 Runnable\n  native: #00 pc 0001  /lib/libart.so (art::DumpNativeStack()+4)',
        "java.lang.Error\n at android.app.ActivityThread.main(A.java:1)\n at a.b.C.d(Native Method)",
        BUGREPORT[BUGREPORT.index("------ VM") : BUGREPORT.index("------ VM TRACES AT")],
        ANR[: ANR.index('"main" prio')],
        BYSTANDER.replace("system_server", "/system/bin/vold") + BYSTANDER,
    ],
    ids=[
        "art",
        "dalvik",
        "abort",
        "jni",
        "own stack",
        "exception",
        "just now",
        "no main",
        "daemon",
    ],
)
def test_other_thread_dumps_are_no_hang(text):
    assert refusal(text)


def test_threads_in_an_abort_message_are_no_hang():
    message = f"Abort message: 'JNI DETECTED ERROR IN APPLICATION\n{THREADS}'\n"
    assert only(TOMBSTONE.replace("Cause: null pointer dereference\n", message)).kind is Kind.NATIVE


@pytest.mark.parametrize("folder", ["", "unpacked/"])
def test_a_bugreports_hangs_are_left_and_the_upload_says_so(folder):
    members = {"main_entry.txt": "x", "bugreport-a.txt": BUGREPORT, "FS/data/anr/anr_1": ANR}
    members = {folder + name: text for name, text in members.items()}
    assert refusal(zipped(members)) == refusal(BUGREPORT) == not_a_crash.BUGREPORT_ANR
    result = reading(zipped(members | {f"{folder}FS/data/tombstones/tombstone_00": TOMBSTONE}))
    assert [crash.kind for crash in result.crashes] == [Kind.NATIVE]
    details = {file.name: file.detail for file in result.archive_files}
    assert details[f"{folder}FS/data/anr/anr_1"] == not_a_crash.BUGREPORT_ANR


def test_a_section_that_was_copied_out_of_a_bugreport():
    assert only(BUGREPORT[BUGREPORT.index("------ VM") :]).pid == 4100


def test_an_sdks_report_of_the_hang_signs_alike():
    event = events.bare(events.anr(*events.java_frames(*MAIN)))
    assert sign(only(event)).key == sign(only(ANR)).key


def hard_wrapped(text):
    return "\n".join(textwrap.fill(line, 72, break_long_words=False) for line in text.splitlines())


@pytest.mark.parametrize("wrap", [*LINE_WRAPPINGS.values(), hard_wrapped])
def test_wrappings(wrap):
    crash = only(wrap(ANR))
    assert (names(crash.frames), crash.causes) == (MAIN, only(ANR).causes)
    assert names(crash.threads[0].frames) == names(only(ANR).threads[0].frames)


HEADING = '"main" prio=5 tid=1 Native\n'
POLL = """\
at android.os.MessageQueue.nativePollOnce (Native method)
at android.os.MessageQueue.next (MessageQueue.java:335)
"""


@pytest.mark.parametrize("heading", [HEADING, HEADING[1:], ""])
def test_frames_that_are_all_numbered_zero(heading):
    assert names(only(heading + STACK.replace("#01", "#00")).frames) == STACK_NAMES


def test_idle_main_threads_are_one_issue():
    native = "#00 pc 0x1000 libc.so (__epoll_pwait + 8)\n"
    first, second = sign(only(HEADING + POLL)), sign(only(HEADING + native + POLL))
    assert (first.title, first.key) == ("Hang with the main thread idle", second.key)


def test_a_thread_that_handles_input_inside_its_poll_is_not_idle():
    crash = only(f"{HEADING}at android.view.View.dispatchTouchEvent (View.java:9)\n{POLL}")
    assert sign(crash).title == "Hang in View.dispatchTouchEvent"
    assert [finding.kind for finding in findings_for(crash)] == ["hang"]


def test_a_hang_in_the_system_is_signed_by_the_frameworks_call():
    crash = only(f"""{HEADING}\
#00 pc 0x2000 libbinder.so (android::IPCThreadState::talkWithDriver + 8)
at android.os.BinderProxy.transactNative (Native method)
at android.app.AlarmManager.cancel (AlarmManager.java:9)
at android.os.Handler.dispatchMessage (Handler.java:9)
""")
    assert (sign(crash).title, sign(crash).weak) == ("Hang in AlarmManager.cancel", True)


def test_sentrys_own_work_can_hang_but_its_wrappers_pass_calls_on():
    caller = "at com.example.notes.Store.save (Store.kt:4)"
    own = only(f"{HEADING}at io.sentry.Scopes.flush (Scopes.java:9)\n{caller}")
    wrapper = only(f"{HEADING}at io.sentry.instrumentation.file.Out.write (Out.java:9)\n{caller}")
    assert (sign(own).title, sign(wrapper).title) == ("Hang in Scopes.flush", "Hang in Store.save")


@pytest.mark.parametrize(
    "text",
    [
        "io.sentry.android.core.ApplicationNotResponding: Background ANR\n"
        "  at syscall\n  at com.example.Store.write\n  at com.example.Store.save(Store.kt:4)",
        "ANR: Application did not respond to UI input\nlibc.so +0x921c  syscall\n"
        "  com.example.Store.write (Store.kt:-2)\n  com.example.Store.save (Store.kt:4)",
        "**ANR** in **Editor**\n Input dispatching timed out (Editor)\n\n## Stacktrace\n\n"
        "  /system/lib64/libc.so:4096 - syscall\n  Store.kt:-2 - com.example.Store.write\n"
        "  Store.kt:4 - com.example.Store.save",
    ],
)
def test_as_sentry_and_bugsnag_show_it(text):
    crash = only(text)
    assert names(crash.frames) == ["syscall", "com.example.Store.write", "com.example.Store.save"]
    assert (crash.kind, crash.frames[2].line) == (Kind.HANG, 4)
    assert sign(crash).title == "Hang in Store.write"


@pytest.mark.parametrize("between", ["java.io.IOException: full", '"Saver" tid=12 Waiting'])
def test_another_stack_below_the_reason_of_an_anr_is_no_hang(between):
    assert refusal(f"ANR: Input dispatching timed out\n{between}\nat a.b.Store.save(Store.kt:4)")
