from dataclasses import replace

import pytest

from ingest.crash import Addressing, Frame, FrameStatus, InlinedCall
from ingest.grouping import sign
from tests.ingest.grouping.stacks import ABORT, THREAD, crash, frame, key

DEATHS = {
    "fortify": [*ABORT, "libc.so`__fortify_fatal(char const*, ...)", "libc.so`__memcpy_chk_fail"],
    "scudo": [
        *ABORT,
        "libc.so`scudo::die()",
        "libc.so`scudo::reportInvalidChunkState(void*)",
        "libc.so`free",
    ],
    "art": [
        *ABORT,
        "libart.so`art::Runtime::Abort(char const*)",
        "libbase.so`android::base::LogMessage::~LogMessage()",
    ],
    "old bionic": [
        "libc.so`tgkill",
        "libc.so`pthread_kill",
        "libc.so`raise",
        "libc.so`0x14165",
        *ABORT,
    ],
    "terminate": [
        *ABORT,
        "libapp.so`0x1200",
        "libapp.so`0x1340",
        "libapp.so`std::terminate()",
        "libapp.so`__cxa_throw",
    ],
    "swift": [
        "libswiftCore.dylib`_swift_runtime_on_report",
        "libswiftCore.dylib`closure #1 in _assertionFailure(_:_:file:line:flags:)",
    ],
    "rust": [
        *ABORT,
        "libapp.so`rust_panic",
        "libapp.so`core::panicking::panic_fmt",
        "libapp.so`core::result::unwrap_failed",
    ],
    "handler": [*ABORT, "App`report_crash", "libsystem_platform.dylib`_sigtramp"],
    "library helper": [*ABORT, "libapp.so`ggml_abort"],
    "own helper": [*ABORT, "libapp.so`acme::detail::assert_failed(char const*)"],
    "memcpy": ["libc.so`__memcpy_aarch64_simd"],
    "msgSend": ["libobjc.A.dylib`objc_msgSend"],
    "jni": [
        "libart.so`art::mirror::String::Alloc()",
        "libart.so`art::JNI<false>::NewStringUTF(_JNIEnv*)",
    ],
    "driver": ["libGLESv2_adreno.so`EsxContext::Draw()", "libGLESv2_adreno.so`0x9100"],
}


@pytest.mark.parametrize("death", DEATHS.values(), ids=DEATHS)
def test_the_caller_decides(death):
    one, other = (crash(*death, f"libapp.so`{name}", *THREAD) for name in ("load", "save"))
    assert sign(one).key != sign(other).key
    assert "load" in sign(one).title
    assert not sign(one).weak
    assert not sign(one).provisional


def test_what_differs_between_builds_and_tools_keeps_the_key():
    android = crash(
        "libc.so`__memcpy_a15",
        "libpool.so`void pool::fill<int>(int*) (.cold)",
        "libpool.so`a",
        signal="SIGSEGV",
    )
    apple = crash(
        "_platform_memmove", "App`pool::fill<char>(char*)", "App`b", exception="EXC_BAD_ACCESS"
    )
    assert sign(android).key == sign(apple).key
    assert sign(apple).title == "memcpy from pool::fill"


def test_an_abort_is_recognised_without_its_signal_and_differs_from_a_fault():
    assert key(*ABORT, "a`load") == key(*ABORT, "a`load", signal="SIGABRT")
    assert key(*ABORT, "a`load") != key("a`load")


def test_checked_and_unchecked_jni_agree():
    checked = [
        "libart.so`art::(anonymous namespace)::ScopedCheck::Check()",
        "libart.so`art::(anonymous namespace)::CheckJNI::NewStringUTF()",
        "a`_JNIEnv::NewStringUTF(char const*)",
    ]
    assert key(*checked, "a`greet") == key(*DEATHS["jni"], "a`greet")


def test_inlined_calls_count_as_frames():
    inlined = frame(
        "a`load", inlined=[InlinedCall("std::vector<int>::at(int)"), InlinedCall("parse")]
    )
    assert key(inlined) == key("a`parse", "a`load") != key("a`load")


def test_the_message_tells_equal_stacks_apart():
    def aborted(message):
        return key(*ABORT, "a`load", message=message)

    assert aborted("Check failed: size > 0") != aborted("Check failed: data != nullptr")
    assert aborted("load.cc:12] bad block 3 at 0x7fa0 in /data/user/0/a/x.db") == aborted(
        "load.cc:19] Bad block 41 at 0x6c10 in /data/user/10/a/y.db."
    )


def test_an_exception_reason_is_the_same_however_it_is_introduced():
    reasons = [
        "*** Terminating app due to uncaught exception 'NSRangeException', reason: '*** index 4 beyond bounds'",
        "NSRangeException: *** index 9 beyond bounds",
        "index 2 beyond bounds",
    ]
    assert (
        len({key("libobjc.A.dylib`objc_exception_throw", "App`load", message=r) for r in reasons})
        == 1
    )


def test_the_message_is_ignored_for_a_fault_or_a_heap_error():
    assert key("a`load", signal="SIGSEGV", message="left from before") == key("a`load")
    assert key(*DEATHS["scudo"], "a`load", message="corrupted chunk") == key(
        "libc.so`free", "a`load"
    )


def test_a_trace_cut_off_in_the_machinery_goes_by_its_message():
    signed = sign(crash(*DEATHS["swift"], message="Fatal error: No model 7"))
    assert (signed.title, signed.weak) == ("No model <n>", False)
    assert signed.key != key(*DEATHS["swift"], message="Fatal error: Duplicate keys")


@pytest.mark.parametrize(
    "stack",
    [[], ABORT, ["libobjc.A.dylib`objc_release", "CoreFoundation`__CFRunLoopRun", "App`main"]],
)
def test_nothing_specific_is_weak_and_says_so(stack):
    signed = sign(crash(*stack))
    assert signed.weak
    assert signed.title
    assert "may be unrelated" in signed.summary


def test_the_exception_stack_beats_the_crashed_thread():
    thrown = [frame("libobjc.A.dylib`objc_exception_throw"), frame("App`load")]
    signed = sign(crash(*ABORT, "App`main", exception_frames=thrown))
    assert signed.key == key(*thrown)
    assert [d.kept for d in signed.decisions if d.frame is not None] == [False, False]


def test_an_unnamed_system_library_goes_by_its_entry():
    signed = sign(
        crash("libBLAS.dylib`0x10", "libBLAS.dylib`0x20", "libBLAS.dylib`cblas_sgemm", "App`mix")
    )
    assert (signed.title, signed.library, signed.provisional) == (
        "cblas_sgemm",
        "libBLAS.dylib",
        False,
    )
    assert signed.key == key("libBLAS.dylib`0x990", "libBLAS.dylib`cblas_sgemm")
    assert signed.key != key("libBLAS.dylib`cblas_sgemm")


def test_unsymbolicated_system_crashes_do_not_merge_on_main():
    below = ["CoreFoundation`0x100", "UIKitCore`0x200", "App`0x4000", "dyld`0x300"]
    assert key("UIKitCore`0x1110", *below) != key("UIKitCore`0x2220", *below)


def test_stripped_code_is_provisional_on_build_and_function():
    def stripped(build_id, offset):
        return sign(
            crash(frame(f"a.so`{offset}", build_id=build_id, function_start=0x500), "a.so`load")
        )

    assert stripped("aa", "0x510").provisional
    assert stripped("aa", "0x510").title == "a.so+0x500 from load"
    assert stripped("aa", "0x510").key == stripped("aa", "0x520").key != stripped("bb", "0x510").key


def test_an_inferred_build_signs_like_a_stated_one():
    assert key(frame("a`0x510", candidates=["aa"])) == key(frame("a`0x510", build_id="aa"))


def test_without_a_build_id_the_low_bits_of_several_frames_count():
    assert key("App`0x100004110", "App`0x100008220") == key("App`0x10ab04110", "App`0x10ab08220")
    assert key("App`0x110", "App`0x220") != key("App`0x110", "App`0x330")


def test_a_stripped_copy_of_the_throw_path_does_not_merge_its_callers():
    path = [*ABORT, *(f"a.so`0x{n}00" for n in range(1, 7))]
    assert key(*path, "a.so`0x910") != key(*path, "a.so`0x920")


@pytest.mark.parametrize("doubt", [{"function_offset": 5_000_000}, {"name_is_doubtful": True}])
def test_the_nearest_export_is_distrusted_until_a_build_names_the_frame(doubt):
    near = frame("a.so`GetApi", image_offset=0x700000, **doubt)
    assert sign(crash(near)).provisional
    assert "GetApi" not in sign(crash(near)).title
    assert key(replace(near, status=FrameStatus.RESOLVED)) == key("a.so`GetApi")


def test_a_return_address_at_the_start_of_a_function_names_the_wrong_one():
    stack = crash(
        *ABORT,
        frame("App`next_in_file", function_offset=0, address=0x40),
        addressing=Addressing.LOADED,
    )
    assert "next_in_file" not in sign(stack).title


def test_a_recursion_signs_the_same_wherever_it_was_cut():
    cycle = ["a`visit", "a`expand", "a`lookup"] * 30
    leads = [[], ["libc.so`malloc", "a`log", "a`format"], ["a`lookup"], ["a`expand", "a`lookup"]]
    signed = [sign(crash(*lead, *cycle)) for lead in leads]
    assert {(s.key, s.title) for s in signed} == {
        (signed[0].key, "Stack overflow in expand and 2 more")
    }
    assert signed[0].key == key(*cycle[:10])


def test_a_crash_inside_an_ordinary_recursion_keeps_its_top_frame():
    assert key("a`parse", *["a`visit"] * 12, "a`main") == key("a`parse")


def test_every_frame_has_a_decision():
    signed = sign(crash(*ABORT, "libc.so`strlen", "a`load", "a`run", *THREAD, message="bad"))
    by_frame = [(d.frame, d.kept) for d in signed.decisions if d.frame is not None]
    assert by_frame == [(0, False), (1, True), (2, True), (3, False), (4, False), (5, False)]
    assert any(d.frame is None and "“bad”" in d.reason for d in signed.decisions)


def test_titles_stay_short():
    signed = sign(crash(*ABORT, "a`" + "outer::" * 30 + "Type::run()", message="word " * 500))
    assert len(signed.title) <= 200
    assert "Type::run: word" in signed.title


def test_the_allocators_private_functions_do_not_split_a_bug():
    assert key("libc.so`extent_recycle", "libc.so`je_malloc", "a`load") == key(
        "libc.so`malloc", "a`load"
    )


def test_an_excerpt_from_the_middle_of_a_stack_is_weak_and_kept_apart():
    signed = sign(crash("a`render", "a`run", starts_at_top=False))
    assert (signed.title, signed.weak) == ("Crash under render", True)
    assert signed.key != key("a`render", "a`run")
    assert signed.key == key("libart.so`MterpInvokeVirtual", "a`render", starts_at_top=False)
    assert key("a`ggml_abort", "a`load", starts_at_top=False) == key(
        *ABORT, "a`ggml_abort", "a`load"
    )


def test_an_exception_through_unnamed_frameworks_goes_by_the_thrower_and_reason():
    stack = ["CoreFoundation`0x10", "libobjc.A.dylib`0x20", "AVFAudio`0x30", "App`record"]
    assert sign(crash(*stack, message="no input")).title == "AVFAudio from record: no input"


def test_a_crash_in_the_thread_start_is_titled_by_it():
    assert sign(crash(*THREAD)).title == "__pthread_start"


def test_frames_with_neither_name_nor_address_are_no_recursion():
    hidden = [Frame(module="libBLAS.dylib", raw_function="<redacted>")] * 8
    assert sign(crash(*hidden)).title == "libBLAS.dylib"


def test_a_check_that_implies_its_message_joins_the_copy_that_has_none():
    stack = [*ABORT, "libc.so`HandleUsingDestroyedMutex", "libc.so`pthread_mutex_lock", "a`load"]
    stated = key(*stack, message="FORTIFY: pthread_mutex_lock called on a destroyed mutex (0x7a10)")
    assert stated == key(*stack)
    assert key(*ABORT, "libc.so`__stack_chk_fail", "a`load") != key(*ABORT, "a`load")


def test_an_unknown_helper_that_aborts_silently_does_not_merge_its_callers():
    assert key(*ABORT, "a`give_up", "a`load") != key(*ABORT, "a`give_up", "a`save")
    assert key(*ABORT, "a`give_up", "a`load", "a`open") == key(*ABORT, "a`give_up", "a`load")
    assert key(*ABORT, "a`give_up", *THREAD) == key(*ABORT, "a`give_up")


@pytest.mark.parametrize(
    "accessor",
    ["a`db::Array::get(long) const", "a`db::Row::operator[](int)", "a`Tensor::numel() const"],
)
def test_an_accessor_does_not_merge_its_callers(accessor):
    assert key(accessor, "a`load") != key(accessor, "a`save")
    assert key(accessor, "a`load", "a`open") == key(accessor, "a`load")


def test_the_allocators_error_helper_is_not_kept():
    hardened = [*ABORT, "libc.so`fatal_error", "libc.so`allocate", "libc.so`malloc", "a`load"]
    assert key(*hardened) == key("libc.so`malloc", "a`load")


@pytest.mark.parametrize(
    ("library", "loop"),
    [
        ("libhwui.so", "libhwui.so`android::uirenderer::renderthread::RenderThread::threadLoop()"),
        ("SwiftUI", "Notes`static NotesApp.$main()"),
        ("UIKitCore", "Notes`main"),
        ("UIKitCore", "UIKitCore`__UIVIEW_IS_EXECUTING_ANIMATION_COMPLETION_BLOCK__"),
    ],
)
def test_unnamed_system_code_does_not_merge_on_the_loop_that_runs_it(library, loop):
    assert key(f"{library}`0x1230", loop) != key(f"{library}`0x4560", loop)


def test_crashes_with_no_stack_are_apart_by_signal():
    assert key(signal="SIGILL") != key(signal="SIGSEGV")
    assert sign(crash(signal="SIGILL")).title == "SIGILL with no stack"


def test_missing_libraries_are_apart_by_name():
    def missing(path):
        return key("dyld`__abort_with_payload", message=f"Library not loaded: {path}")

    assert missing("@rpath/A.framework/A") == missing("/app/A") != missing("@rpath/B.framework/B")


def test_a_misnamed_frame_above_arts_jni_abort_is_dropped():
    stack = ["libart.so`art::JavaVMExt::JniAbort", "libart.so`art::JNI::FindClass", "a`load"]
    assert key(*ABORT, "libart.so`art::Runtime::PreZygoteFork", *stack) == key(*ABORT, *stack)


def test_an_exception_signs_the_same_whatever_foundations_thrower_is_called():
    def thrown(thrower, **fields):
        return key("libobjc.A.dylib`objc_exception_throw", thrower, "App`load", **fields)

    assert thrown("Foundation`_neighbour") == thrown("Foundation`-[NSAssertionHandler fail:]")
    assert thrown("Foundation`_other", message="NSRangeException") == thrown("Foundation`_other")


def test_frames_that_say_nothing_at_all_are_weak():
    assert sign(crash(Frame(raw_function="(Missing)"), Frame(raw_function="(Missing)"))).weak
