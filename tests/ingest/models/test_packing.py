"""Crashes that share a trace each show their own details."""

from dataclasses import replace

from ingest.crash import Addressing, Crash, Frame, Instruction
from ingest.grouping import hash_trace
from ingest.models import packing
from tests.support.crashes import crash, tombstone


def dump(load_address, *, listing=False, addressing=Addressing.LOADED):
    def frames(*offsets):
        return [Frame("Engine", address=load_address + offset) for offset in offsets]

    instructions = [
        Instruction(load_address + 0x100, "rdsvl x0, #0x1", is_current=True, feature="SME"),
        Instruction(load_address + 0x104, f"bl {load_address + 0x900:#x}"),
        Instruction(load_address + 0x108, "mov x1, #0x100000000"),
    ]
    return Crash(
        "lldb",
        addressing,
        arch="arm64",
        frames=frames(0x100, 0x200),
        exception_frames=frames(0x300),
        instructions=instructions if listing else [],
    )


def shown(own, first):
    assert hash_trace(own) == hash_trace(first)
    return packing.with_details(packing.unpack(packing.pack(first)), packing.pack_details(own))


def test_the_stack_of_an_exception_has_its_own_addresses():
    own = dump(0x104008000)
    assert shown(own, first=dump(0x104000000)) == own


def test_so_has_an_android_stack_with_runtime_addresses():
    own, first = (dump(at, addressing=Addressing.ELF) for at in (0x7B2C008000, 0x7A00000000))
    assert shown(own, first) == own


def test_a_listing_is_kept_although_the_first_crash_had_none():
    own = dump(0x104008000, listing=True)
    unannotated = replace(own, instructions=[replace(i, feature=None) for i in own.instructions])
    assert shown(unannotated, first=dump(0x104000000)) == own


def test_the_traces_instructions_move_to_the_crashs_addresses():
    first = dump(0x104000000, listing=True)
    assert shown(dump(0x104008000), first) == dump(0x104008000, listing=True)


def test_a_library_has_the_path_that_it_had_on_that_device(project):
    paths = [f"/data/app/com.example.app-{install}/lib/arm64/libapp.so" for install in (1, 2)]
    first, second = (crash(project, tombstone(f"00001000  {path} (decode+8)")) for path in paths)
    assert first.trace == second.trace
    assert [each.report.frames[0].path for each in (first, second)] == paths
