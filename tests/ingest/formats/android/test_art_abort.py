import pytest

from crashboard.upstream.findings.rules import findings_for
from ingest.grouping import sign
from tests.ingest.formats.samples import THREADTIME, TOMBSTONE, names, only, prefixed, refusal

REASON = "JNI DETECTED ERROR IN APPLICATION: jmethodID was NULL\n    in call to CallVoidMethodV\n"
IDLE = """\
"main" prio=5 tid=1 Native
  at android.os.MessageQueue.nativePollOnce(Native method)
"""
ABORTING = """\
"Worker" prio=5 tid=12 Runnable
  | sysTid=4123 nice=0
  native: #00 pc 00004000  /system/lib64/libart.so (art::DumpNativeStack(int)+8)
  native: #01 pc 00003000  /system/lib64/libart.so (art::JniAbort(char const*)+8)
  native: #02 pc 00001000  /data/app/com.example.notes-1/lib/arm64/libink.so (ink::notify()+8)
  at com.example.notes.Ink.notify(Native method)
"""
FATAL = "03-04 10:11:12.000  4100  4123 F m.example.notes: "
NOTICE = f"{FATAL}Fatal signal 6 (SIGABRT), code -1 (SI_QUEUE) in tid 4123 (Worker), pid 4100 (x)"
DUMP = prefixed("runtime.cc:709] ", f"Runtime aborting...\nAll threads:\n{IDLE}{ABORTING}")
LOG = prefixed("java_vm_ext.cc:616] ", REASON) + DUMP


@pytest.mark.parametrize(
    "text",
    [
        LOG,
        prefixed(FATAL, LOG),
        prefixed(FATAL, LOG) + NOTICE,
        prefixed("art/runtime/check_jni.cc:65] ", REASON + ABORTING),
    ],
    ids=["bare", "logcat", "with libc's line", "in the message"],
)
def test_the_stack_is_that_of_the_thread_that_aborts(text):
    crash = only(text)
    assert names(crash.frames)[2:] == ["ink::notify()", "com.example.notes.Ink.notify"]
    assert sign(crash).title.startswith("ink::notify: JNI DETECTED ERROR")
    assert (crash.thread_name, findings_for(crash)[0].kind) == ("Worker", "jni_misuse")


def test_a_log_that_ends_before_that_thread_has_no_stack():
    crash = only(LOG[: LOG.index('runtime.cc:709] "Worker"')])
    assert (crash.frames, crash.message.splitlines()[1]) == ([], "in call to CallVoidMethodV")


@pytest.mark.parametrize("log", [LOG, prefixed(FATAL, LOG)], ids=["bare", "logcat"])
def test_it_is_one_crash_with_its_tombstone(log):
    assert only(log + prefixed(THREADTIME, TOMBSTONE)).frames == only(TOMBSTONE).frames


def test_a_dump_without_its_reason_is_refused():
    assert "tagged DEBUG" in refusal(DUMP)
