"""Stacks that no program at hand can make: Apple's, damaged ones and endless ones."""

import random
import struct

import pytest

from ingest import formats
from ingest.crash import Frame, Trust
from ingest.unwinding import MAX_THREADS, unwind
from symbols.lookup.folder_catalog import FolderCatalog
from tests.support import crashy
from tests.support.minidump_writer import IOS, Minidump, Module, Thread
from tests.support.minidumps import TARGETS, Some, true_dump, walked

BASE, STACK = 0x104A3C000, 0x16F000000
DYLIB = Module("/private/var/Crashy.app/libcrashy.dylib", crashy.UUID, BASE, 0x10000)
TOP, *RETURNS = [BASE + pc for _, pc in crashy.PLACES["ios-arm64"]]
SIGNATURE = 0x5A3C_8000_0000_0000


@pytest.fixture(scope="module")
def catalog():
    own = [file for arch in TARGETS for file in true_dump(arch).builds.own]
    with FolderCatalog([crashy.DYLIB, crashy.DSYM, *own]) as catalog:
        yield catalog


def records(return_addresses, spacing=64):
    """Lay out a chain of frame records, the first at the start of the stack."""
    stack = b""
    for address in return_addresses:
        stack += struct.pack("<QQ", STACK + len(stack) + spacing, address).ljust(spacing, b"\0")
    return stack + bytes(spacing)


def ios_dump(stack, others=0, **registers):
    registers = {"pc": TOP, "lr": RETURNS[0], "sp": STACK, "x29": STACK} | registers
    threads = [Thread("", registers, STACK, stack)] + [Thread("", registers)] * others
    return bytes(Minidump("arm64", threads, [DYLIB], fault=(1, 1, 0x10), os=IOS))


def functions(crash):
    return [frame.function for frame in crash.frames]


def test_an_ios_stack_with_signed_return_addresses(catalog):
    signed = [address | SIGNATURE for address in RETURNS]
    crash = walked(ios_dump(records(signed[1:]), lr=signed[0]), catalog).crash
    assert functions(crash) == crashy.FUNCTIONS
    assert [frame.line for frame in crash.frames] == [call.line for call in crashy.STACK]
    assert [frame.address for frame in crash.frames] == [TOP, *RETURNS]
    assert [frame.trust for frame in crash.frames] == [Trust.CONTEXT, *[Trust.CFI] * 4]


def test_frame_records_lead_through_code_that_is_in_no_module(catalog):
    stack = records([RETURNS[1], 0x300001000, 0x300002000, RETURNS[3]])
    crash = walked(ios_dump(stack), Some(catalog, [])).crash
    assert [frame.address for frame in crash.frames] == [TOP, RETURNS[1], RETURNS[3]]


def test_an_address_that_follows_no_call_is_no_frame(catalog):
    not_returns = struct.pack("<4Q", *(address + 4 for address in RETURNS))
    crash = walked(ios_dump(not_returns * 8, pc=0x300001000, lr=0, x29=0), catalog).crash
    assert len(crash.frames) == 1


@pytest.mark.parametrize("is_stored", [True, False])
def test_a_record_that_points_at_itself_ends_the_walk(catalog, is_stored):
    stack = struct.pack("<QQ", STACK, RETURNS[1]) + bytes(64)
    crash = walked(ios_dump(stack), catalog if is_stored else Some(catalog, [])).crash
    assert [frame.address for frame in crash.frames].count(RETURNS[1]) == 1


def test_a_walk_ends_when_its_steps_run_out(catalog, monkeypatch):
    monkeypatch.setattr("ingest.unwinding.MAX_STEPS", 1_000)
    crash = walked(ios_dump(records([RETURNS[1]] * 400)), catalog).crash
    assert 2 < len(crash.frames) < 400
    assert crash.partial
    assert "too long to walk" in crash.notes[0]


def test_only_so_many_threads_are_walked(catalog):
    data = ios_dump(records(RETURNS[1:]), others=MAX_THREADS + 1)
    crash = walked(data, catalog, all_threads=True).crash
    assert len(crash.threads) == MAX_THREADS
    assert "too many" in crash.notes[0]


def test_a_dump_that_lost_its_stack_keeps_its_top_frames(catalog):
    stack = records(RETURNS[1:])
    crash = walked(ios_dump(stack)[: -len(stack)], catalog).crash
    assert functions(crash) == crashy.FUNCTIONS[:2]
    assert crash.partial


@pytest.mark.parametrize(("own_frames", "is_kept"), [(4, False), (5, True), (6, True)])
def test_the_richer_of_an_events_stack_and_the_walked_one_is_kept(catalog, own_frames, is_kept):
    (crash,) = formats.read(ios_dump(records(RETURNS[1:]))).crashes
    crash.frames = own = [Frame(function="own")] * own_frames
    unwound = unwind(crash, catalog).crash
    assert (unwound.frames == own) is is_kept
    assert len(unwound.frames) == max(own_frames, 5)
    assert unwound.dump is None


@pytest.mark.parametrize("arch", TARGETS)
def test_damaged_dumps_are_walked_or_refused(catalog, arch):
    generator = random.Random(arch)
    original = true_dump(arch, "abort").data
    for _ in range(150):
        data = bytearray(original)
        for _ in range(generator.choice([1, 8, 64])):
            to, source = (generator.randrange(4, len(data) - 8) for _ in range(2))
            data[to : to + 4] = generator.choice([data[source : source + 4], b"\xff" * 4, bytes(4)])
        reading = formats.read(bytes(data))
        assert reading.crashes or "minidump" in reading.detail
        for crash in reading.crashes:
            assert unwind(crash, catalog, all_threads=True).crash.frames[0].trust is Trust.CONTEXT


def test_a_dump_without_the_stack_says_so_and_asks_for_no_build(catalog):
    (note,) = walked(ios_dump(b""), Some(catalog, [])).crash.notes
    assert "none of the crashed thread's stack" in note
    assert "overflowed" in note


def test_a_dump_that_was_cut_before_its_stack_suggests_no_overflow(catalog):
    stack = b"\xa5" * 64
    data = ios_dump(stack)
    notes = walked(data[: data.index(stack)], catalog).crash.notes
    assert "none of the crashed thread's stack" in notes[-1]
    assert "cut off" in notes[0]
    assert "overflowed" not in " ".join(notes)
