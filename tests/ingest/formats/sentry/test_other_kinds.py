import pytest

from ingest.crash import Kind, Language
from ingest.formats.sentry.kinds import NotKept, kind_of
from tests.ingest.formats.samples import names, only, refusal
from tests.support import crashy
from tests.support.sentry_events import (
    LOAD,
    MAPPING,
    anr,
    bare,
    elf,
    enveloped,
    event,
    exception,
    java,
    java_exception,
    java_frames,
    script,
    stack,
    watchdog,
)


@pytest.mark.parametrize(
    ("platform", "mechanism", "handled", "level", "expected"),
    [
        ("native", "signalhandler", False, "fatal", Kind.NATIVE),
        ("java", "TombstoneMerged", False, "fatal", Kind.NATIVE),
        ("cocoa", "nsexception", False, "fatal", Kind.NATIVE),
        ("cocoa", "NSError", True, "error", NotKept.HANDLED),
        ("cocoa", "AppHang", None, "error", Kind.HANG),
        ("cocoa", "watchdog_termination", False, "fatal", Kind.MEMORY),
        ("java", "UncaughtExceptionHandler", False, "fatal", Kind.EXCEPTION),
        ("java", "chained", None, "error", NotKept.HANDLED),
        ("java", "generic", True, "fatal", NotKept.HANDLED),
        ("java", "ANR", None, "error", Kind.HANG),
        ("javascript", "onerror", False, "fatal", Kind.EXCEPTION),
        ("javascript", "onunhandledrejection", False, "error", NotKept.SURVIVED),
        ("other", "PlatformDispatcher.onError", False, "fatal", Kind.EXCEPTION),
        ("csharp", "Unity.LogException", False, "error", NotKept.SURVIVED),
    ],
)
def test_events_are_sorted_by_their_mechanism(platform, mechanism, handled, level, expected):
    sent = event(platform, exception("E", mechanism=mechanism, handled=handled), level=level)

    assert kind_of(sent) is expected


def test_an_event_that_is_no_crash_says_why_in_every_wrapping():
    message = event("java", message="Hello", level="info", sdk={"name": "sentry.java"})

    for data in (bare(message), enveloped(message), b"See:\n```\n%b\n```" % bare(message)):
        assert refusal(data) == NotKept.MESSAGE.explanation


def test_a_java_exception():
    crash = only(
        bare(java("a.b.c:12", "android.view.View.performClick", value="No", mapping=MAPPING))
    )

    assert (crash.kind, crash.message) == (Kind.EXCEPTION, "No")
    assert crash.exception == "java.lang.IllegalStateException"
    assert [(f.function, f.line) for f in crash.frames] == [
        ("a.b.c", 12),
        ("android.view.View.performClick", None),
    ]
    assert {(f.language, f.build_id) for f in crash.frames} == {
        (Language.JAVA, MAPPING.replace("-", ""))
    }


def linked(name, number, parent, type="chained"):
    mechanism = {"type": type, "exception_id": number, "parent_id": parent}
    handled = False if parent is None else None
    return java_exception(
        f"x.{name}", f"x.Shop.{name.lower()}", mechanism=mechanism, handled=handled, value="no"
    )


def test_the_root_cause_is_the_crash_and_a_suppressed_exception_is_not():
    exceptions = [
        linked("CauseOfSuppressed", 4, 3),
        linked("Suppressed", 3, 2, "suppressed"),
        linked("Root", 2, 1),
        linked("Middle", 1, 0),
        linked("Outer", 0, None, "UncaughtExceptionHandler"),
    ]

    crash = only(bare(event("java", *exceptions)))

    assert (crash.exception, names(crash.frames)) == ("x.Root", ["x.Shop.root"])
    assert crash.causes == ["x.Middle: no", "x.Outer: no"]
    assert [thread.name for thread in crash.threads] == ["Rethrown as Middle", "Rethrown as Outer"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_chain_without_ids_is_read_in_either_order(order):
    cause = {"type": "RangeError", "stacktrace": stack({"function": "parse"})}
    outer = exception("Error", stack({"function": "load"}), mechanism="onerror")

    assert only(bare(event("javascript", *[cause, outer][::order]))).exception == "RangeError"


def test_a_cause_with_no_stack_gives_way_to_its_wrapper():
    outer = exception("Error", stack({"function": "load"}), mechanism="onerror")

    assert names(only(bare(event("javascript", {"type": "Timeout"}, outer))).frames) == ["load"]


def test_exceptions_that_cause_each_other_end():
    crash = only(bare(event("java", linked("A", 0, None), linked("B", 1, 0), linked("C", 0, 1))))

    assert len(crash.causes) == 2


def test_a_dart_stack_loses_its_gaps_and_keeps_its_packages():
    sent = script("Cart.total", (None, "<asynchronous suspension>"), "main", platform="dart")

    frames = only(bare(sent)).frames

    assert names(frames) == ["Cart.total", "main"]
    assert (frames[0].language, frames[0].file) == (Language.DART, "package:shop/cart.dart")


def test_an_obfuscated_dart_stack_is_machine_code_in_an_image_with_no_size():
    frames = [{"instruction_addr": hex(LOAD + pc), "platform": "native"} for pc in (0x2003, 0x3007)]
    error = exception("nB", stack(*frames), mechanism="PlatformDispatcher.onError")

    crash = only(bare(event("other", error, images=[elf("libapp.so", image_size=None)])))

    assert crash.kind is Kind.EXCEPTION
    assert [(f.module, f.image_offset, f.language) for f in crash.frames] == [
        ("libapp.so", 0x2003, None),
        ("libapp.so", 0x3007, None),
    ]


def test_an_anr_mixes_java_with_addresses_relative_to_a_library():
    image = elf(image_addr=None, image_size=None)
    mode = f"rel:{image['debug_id']}"
    native = [
        {"instruction_addr": hex(pc), "addr_mode": mode, "platform": "native"} for pc in (8, 64)
    ]
    threads = [
        {"id": 2, "name": "Watchdog", "crashed": True},
        {"id": 1, "name": "main", "main": True},
    ]

    crash = only(bare(anr(*native, *java_frames("x.Shop.pay"), images=[image], threads=threads)))

    assert (crash.kind, crash.thread_name) == (Kind.HANG, "main")
    assert [(f.build_id, f.image_offset, f.function) for f in crash.frames] == [
        (crashy.BUILD_ID, 8, None),
        (crashy.BUILD_ID, 64, None),
        (None, None, "x.Shop.pay"),
    ]


def test_a_watchdog_termination_is_whole_without_a_stack():
    crash = only(bare(watchdog()))

    assert (crash.kind, crash.frames, crash.partial) == (Kind.MEMORY, [], False)
