from dataclasses import fields, replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ingest.crash import (
    Addressing,
    Crash,
    Frame,
    InlinedCall,
    Kind,
    Language,
    Platform,
    Termination,
    Trust,
)
from ingest.grouping import Rules, hash_trace, sign, sign_stack
from ingest.grouping.matching import outline_of, terms_of
from tests.ingest.grouping.stacks import ABORT, crash, frame

MODULES = [None, "App", "libc.so", "libBLAS.dylib", "libGLES_mali.so", "libobjc.A.dylib", "dyld"]
FUNCTIONS = [
    None,
    None,
    None,
    "abort",
    "free",
    "memmove",
    "_sigtramp",
    "load",
    "save",
    "start_wqthread",
]
SHAPES = st.lists(
    st.tuples(st.sampled_from(MODULES), st.sampled_from(FUNCTIONS), st.integers(0, 0x9000)),
    max_size=14,
)


def dump(shapes, pages, ordinal):
    """An lldb dump in which every library has slid by its own number of pages."""
    frames = [
        Frame(
            module=module,
            address=0x1_0000_0000 + offset + pages * (MODULES.index(module) + 1) * 0x4000,
            function=function,
            raw_function=function or f"___lldb_unnamed_symbol{ordinal + offset}",
        )
        for module, function, offset in shapes
    ]
    return Crash(
        "lldb", Addressing.LOADED, frames=frames, fault_address=pages, message=f"at {pages:#x}"
    )


@settings(derandomize=True, max_examples=300)
@given(SHAPES, st.integers(1, 10_000), st.integers(1, 10_000))
def test_slides_and_ordinals_change_neither_digest_nor_signature(shapes, pages, ordinal):
    one, other = dump(shapes, 0, 0), dump(shapes, pages, ordinal)
    assert hash_trace(one) == hash_trace(other)
    signed = sign(one)
    assert signed == sign(other)
    terms = [terms_of(outline_of(sign_stack(each))) for each in (one, other)]
    assert terms[0] == terms[1]
    assert signed.title
    assert [d.frame for d in signed.decisions if d.frame is not None] == list(range(len(shapes)))


@pytest.mark.parametrize(
    "change",
    [
        {"module": "b.so"},
        {"build_id": "bb"},
        {"image_offset": 0x1010},
        {"function": "save"},
        {"function_offset": 900_000},
        {"name_is_doubtful": True},
        {"is_inlined": True},
        {"file": "load.c"},
        {"path": "/system/lib/a.so"},
    ],
    ids=str,
)
def test_what_signing_reads_of_a_frame_changes_the_digest(change):
    top = frame("a.so`load", build_id="aa", image_offset=0x10)
    assert hash_trace(crash(top)) != hash_trace(crash(replace(top, **change)))


@pytest.mark.parametrize(
    "change",
    [
        {"signal": "SIGABRT"},
        {"arch": "x86"},
        {"message": "bad"},
        {"exception_frames": [frame("a`b")]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_what_signing_reads_of_a_crash_changes_the_digest(change):
    assert hash_trace(crash(*ABORT)) != hash_trace(crash(*ABORT, **change))


def test_the_device_and_the_install_path_do_not():
    def on(device):
        return crash(
            frame("a.so`load", path=f"/data/app/{device}/a.so"), device=device, os_version=device
        )

    assert hash_trace(on("1")) == hash_trace(on("2"))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Thread-17", "Thread-2"),
        ("pool-3-thread-9", "pool-14-thread-"),
        ("Worker1", "Worker12"),
        ("binder:812_A", "binder:20331_4"),
        ("NSOperationQueue 0x6000012ab (QOS: UTILITY)", "NSOperationQueue 0x10c (QOS: UTILITY)"),
        ("io.3F2504E0-4F89-11D3-9A0C-0305E82C3301", "io.A1B2C3D4-ABCD-EF01-2345-FFEEDDCCBBAA"),
        ("com.apple.main-thread", None),
        ("m.example.notes", None),
    ],
)
def test_threads_that_differ_only_in_number_share_a_trace(one, other):
    def on(name):
        return hash_trace(crash(*ABORT, thread_name=name, process="com.example.notes"))

    assert on(one) == on(other) != on("camera")


def test_a_thread_that_cannot_count_makes_no_trace_of_its_own():
    for details in ({"signal": "SIGSEGV"}, {"message": "No pen"}):
        on_sync = crash("a.so`load", thread_name="sync", **details)
        assert hash_trace(on_sync) == hash_trace(replace(on_sync, thread_name="camera"))


def test_placeholders_that_mean_something_change_the_digest():
    names = ["<redacted>", "<deduplicated_symbol>"]
    names += ["___lldb_unnamed_symbol_4a10", "___lldb_unnamed_symbol_7b20"]
    digests = {hash_trace(crash(Frame("App", raw_function=name))) for name in names}
    assert len(digests) == len(names)


# Few values, each of which means something to signing, so that pairs often share a digest.
FRAME_VALUES = {
    "module": [*MODULES, "libc++abi.dylib", "libsystem_c.dylib", "libsentry.so", "libhoudini.so"],
    "path": [None, "/system/lib/a.so", "/data/app/1/a.so", "/data/app/2/a.so"],
    "build_id": [None, "aa"],
    "address": [None, 0, 0x1010, 0x5010],
    "image_offset": [None, 0x10, 0x1010],
    "function": [*FUNCTIONS, "std::mutex::lock", "RCTFatal", "__stack_chk_fail", "a.b"],
    "raw_function": [None, "<redacted>", "<deduplicated_symbol>", "___lldb_unnamed_symbol7"],
    "function_offset": [None, 0, 8, 900_000],
    "file": [None, "a.c", "a.dart"],
    "line": [None, 1, 2],
    "column": [None, 1],
    "inlined": [[], [InlinedCall("get")]],
    "is_inlined": [False, True],
    "name_is_doubtful": [False, True],
    "language": [None, None, None, *Language],
    "trust": [None, None, Trust.CFI, Trust.SCAN],
}
CRASH_VALUES = {
    "format": ["lldb", "ips"],
    "addressing": list(Addressing),
    "platform": [None, *Platform],
    "kind": [Kind.NATIVE] * 6 + list(Kind),
    "process": [None, "sync", "App"],
    "pid": [None, 1],
    "tid": [None, 1, 2],
    "thread_name": [None, "sync", "camera", "Thread-1", "Thread-22", "com.apple.main-thread"],
    "signal": [None, "SIGABRT", "SIGSEGV", "SIGTRAP"],
    "exception": [None, "EXC_BAD_ACCESS", "EXC_CRASH", "StackOverflowError"],
    "fault_address": [None, 0, 8],
    "message": [
        *[None] * 3,
        "",
        "pen 1",
        "pen 2",
        "Index out of range",
        "NSRangeException",
        "'",
        "panicked at a/b/c.rs:1:1: no",
        "panicked at a/b/d.rs:1:1: no",
        "a.cc:1] Check failed: a > 1",
        "b.cc:1] Check failed: a > 1",
        "b.cc:1] Check failed: a > 2",
        "no '/a/b/libc.so'",
        "no '/a/b/c'",
    ],
    "causes": [[], ["stack overflow"]],
    "termination": [None] * 4 + [Termination("FRONTBOARD", 0x8BADF00D), Termination("CODESIGNING")],
    "sanitizer_error": [*[None] * 6, "SEGV", "ABRT", "heap-use-after-free"],
    "starts_at_top": [True, True, False],
}


def built(kind, values, **more):
    return st.builds(kind, **{name: st.sampled_from(v) for name, v in values.items()}, **more)


FRAMES = built(Frame, FRAME_VALUES)
CRASHES = built(
    Crash,
    CRASH_VALUES,
    frames=st.lists(FRAMES, max_size=3),
    exception_frames=st.just([]) | st.lists(FRAMES, max_size=1),
)


def neighbours(original):
    """Yield the crash with each one of its fields changed, and each of its frames' fields."""
    for name, values in CRASH_VALUES.items():
        for value in values:
            yield replace(original, **{name: value})
    for field in fields(Crash):
        if field.name not in CRASH_VALUES and field.type == str | None:
            yield replace(original, **{field.name: "other"})
    for position, old in enumerate(original.frames):
        for name, values in FRAME_VALUES.items():
            for value in values:
                frames = list(original.frames)
                frames[position] = replace(old, **{name: value})
                yield replace(original, frames=frames)


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(CRASHES, st.sampled_from(["", "load\nmodule:App"]))
def test_equal_digests_give_equal_signatures(original, skip_patterns):
    rules = Rules.extended(skip=skip_patterns)
    signatures = {}
    for each in neighbours(original):
        signed = sign(each, rules)
        assert signatures.setdefault(hash_trace(each), signed) == signed, each
