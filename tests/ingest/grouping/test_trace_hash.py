from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.crash import Addressing, Crash, Frame
from ingest.grouping import hash_trace, sign, stack_terms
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
    assert stack_terms(one) == stack_terms(other)
    signed = sign(one)
    assert signed == sign(other)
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
