"""Naming a crash's frames from a catalog of builds, and saying why the rest have no name."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from itertools import chain
from operator import attrgetter
from types import MappingProxyType

from ingest.crash import (
    SANITIZER_SIGNALS,
    Addressing,
    Crash,
    Frame,
    FrameStatus,
    InlinedCall,
    Instruction,
    Language,
    Platform,
    Thread,
)
from ingest.grouping import is_system
from ingest.remapping import remap_exceptions, remap_stack
from symbols.lookup import advice, disassembly
from symbols.lookup.address import Address, Placement, Role, without_pac, without_thumb_bit
from symbols.lookup.code_keys import key_at
from symbols.lookup.image import Image, Location
from symbols.lookup.inference import names_agree
from symbols.lookup.match import Catalog, Match, Module, Outcome, match

#: The frame after one of these was interrupted by a signal, and made no call.
SIGNAL_RETURNS = {"__kernel_rt_sigreturn", "__restore_rt", "__restore", "_sigtramp"}
#: "base.odex", "core-oj.jar", "[anon:dalvik-jit-code-cache]"
MANAGED_CODE = re.compile(r"\.(?:[ov]?dex|oat|art|jar)$|dalvik|jit-(?:zygote-)?cache")
#: Newer lldb names a stripped function after its virtual address: "___lldb_unnamed_symbol_4a10".
ADDRESS_NAME = re.compile(r"___lldb_unnamed_symbol_(?P<start>[0-9a-f]{1,16})$")
#: For copying frames, which `replace` does several times more slowly.
FRAME_FIELDS = attrgetter(*(field.name for field in fields(Frame)))
UNMATCHED = {
    Outcome.AMBIGUOUS: FrameStatus.AMBIGUOUS,
    Outcome.UNPROVEN: FrameStatus.UNKNOWN,
    Outcome.NEEDS_CODE: FrameStatus.MISSING_BUILD,
    Outcome.MISMATCH: FrameStatus.MISSING_BUILD,
    Outcome.MISSING: FrameStatus.MISSING_BUILD,
}


@dataclass(slots=True)
class Site:
    """A frame of the copy, and the address that it is looked up by."""

    frame: Frame
    address: Address | None
    #: The report lists calls inlined in this frame as frames of their own, just above it.
    is_expanded: bool


def resolve(
    crash: Crash,
    catalog: Catalog,
    *,
    chosen: Mapping[str, str] = MappingProxyType({}),
    all_threads: bool = False,
) -> Crash:
    """Return a copy of an unresolved crash in which every frame has a name or a reason.

    `chosen` maps a module's name to the build that a user picked for it. Other threads and heap
    stacks are resolved only with `all_threads`.
    """
    crashed = _sites(crash, crash.frames, starts_at_top=crash.starts_at_top)
    thrown = _sites(crash, crash.exception_frames, starts_at_top=False)
    racing = _sites(crash, crash.racing_frames, starts_at_top=False)
    placements = _resolve_sites(crash, crashed + thrown + racing, catalog, chosen)
    resolved = replace(crash, frames=_frames(crashed), exception_frames=_frames(thrown))
    resolved.racing_frames = _frames(racing)
    remap_stack(resolved.frames, catalog, thrown=crash.exception)
    remap_stack(resolved.exception_frames, catalog, thrown=crash.exception)
    remap_exceptions(resolved, catalog)
    if all_threads:
        threads = [_sites(crash, t.frames, starts_at_top=True) for t in crash.threads]
        heap = [_sites(crash, t.frames, starts_at_top=False) for t in crash.heap_stacks]
        # Other threads may use the crashed thread as evidence, but must not change its signature.
        others = list(chain.from_iterable(threads + heap))
        _resolve_sites(crash, others, catalog, chosen, evidence=crashed + thrown)
        resolved.threads = _threads(crash.threads, threads)
        resolved.heap_stacks = _threads(crash.heap_stacks, heap)
        for thread in resolved.threads:
            remap_stack(thread.frames, catalog)
    resolved.instructions = _listing(crash, crashed, placements)
    return resolved


def _listing(
    crash: Crash, crashed: list[Site], placements: Mapping[Module, Placement | None]
) -> list[Instruction]:
    """Return the report's own instructions, or else those of the top frame's build."""
    if crash.instructions:
        return [with_feature(line, crash.arch) for line in crash.instructions]
    if not (crashed and _stopped_at_an_instruction(crash)):
        return []
    top = crashed[0]
    return _disassemble(top, placements.get(_module(crash, top.frame)))


def _stopped_at_an_instruction(crash: Crash) -> bool:
    """A sanitizer's top frame is in the middle of its check, unless it caught a signal."""
    return crash.sanitizer_error is None or crash.sanitizer_error in SANITIZER_SIGNALS


def _frames(sites: list[Site]) -> list[Frame]:
    return [site.frame for site in sites]


def _threads(threads: list[Thread], stacks: list[list[Site]]) -> list[Thread]:
    return [replace(t, frames=_frames(stack)) for t, stack in zip(threads, stacks, strict=True)]


def _module(crash: Crash, frame: Frame) -> Module:
    return Module(frame.module, frame.build_id, crash.arch)


def _sites(crash: Crash, frames: list[Frame], *, starts_at_top: bool) -> list[Site]:
    caller = Role.CALL if crash.addressing is Addressing.ELF else Role.RETURN
    role = Role.CURRENT if starts_at_top else caller
    sites: list[Site] = []
    for frame in frames:
        # lldb shows made-up addresses for the parents of an inlined call. The first is the real.
        callee = sites[-1].frame if sites else None
        is_expanded = bool(callee and callee.is_inlined and callee.module == frame.module)
        is_trampoline = frame.function in SIGNAL_RETURNS
        if is_expanded:
            address = sites[-1].address
        else:
            address = _address(frame, crash.addressing, Role.CURRENT if is_trampoline else role)
        sites.append(Site(Frame(*FRAME_FIELDS(frame)), address, is_expanded))
        role = Role.CURRENT if is_trampoline else caller
    return sites


def _address(frame: Frame, addressing: Addressing, role: Role) -> Address | None:
    virtual = offset = runtime = None
    if addressing is Addressing.ELF and frame.image_offset is not None:
        virtual = frame.image_offset
    elif frame.function is None and (named := ADDRESS_NAME.match(frame.raw_function or "")):
        virtual, runtime = int(named["start"], 16) + (frame.function_offset or 0), frame.address
    else:
        offset = frame.image_offset
        runtime = frame.address if frame.address != offset else None
    if virtual is None and offset is None and runtime is None:
        return None
    # A name with a line and no offset may be that of an inlined call, which no symbol has.
    if frame.name_is_doubtful or frame.is_inlined or (frame.file and not frame.function_offset):
        return Address(role, virtual, offset, runtime)
    return Address(role, virtual, offset, runtime, frame.function, frame.function_offset)


def _resolve_sites(
    crash: Crash,
    sites: list[Site],
    catalog: Catalog,
    chosen: Mapping[str, str],
    evidence: list[Site] | None = None,
) -> dict[Module, Placement | None]:
    from_crashed_thread = _by_module(crash, evidence or [])
    placements = {}
    for module, own in _by_module(crash, sites).items():
        in_module = from_crashed_thread.get(module, []) + own
        addresses = [site.address for site in in_module if site.address]
        found = match(catalog, module, addresses, chosen.get(module.name or ""))
        placements[module] = found.placement
        for site in own:
            site.frame.candidates = list(found.candidates)
            site.frame.status = FrameStatus.REPORTED
            if found.placement:
                is_certain = found.outcome is Outcome.BY_ID
                _apply(site, found.placement, crash.addressing, is_certain=is_certain)
            elif not site.frame.function:
                site.frame.status, site.frame.reason = _explain(crash, site, found, catalog)
    return placements


def _by_module(crash: Crash, sites: list[Site]) -> dict[Module, list[Site]]:
    modules = defaultdict(list)
    for site in sites:
        if site.frame.language is not Language.JAVA:
            modules[_module(crash, site.frame)].append(site)
    return modules


def _explain(crash: Crash, site: Site, found: Match, catalog: Catalog) -> tuple[FrameStatus, str]:
    frame = site.frame
    if not frame.build_id and MANAGED_CODE.search(frame.module or frame.path or ""):
        return FrameStatus.UNKNOWN, advice.MANAGED_CODE
    if site.address is None:
        return FrameStatus.UNKNOWN, advice.NO_ADDRESS
    if not (frame.module or frame.build_id):
        return FrameStatus.UNKNOWN, advice.NO_MODULE
    if not frame.build_id and (frame.module or "").endswith(".apk"):
        return FrameStatus.UNKNOWN, advice.ONLY_THE_APK
    return UNMATCHED[found.outcome], advice.unmatched(
        found.outcome,
        _module(crash, frame),
        catalog,
        is_apple=crash.platform is Platform.APPLE,
        is_system=is_system(frame),
        os_name=crash.os_name,
    )


def _apply(site: Site, placement: Placement, addressing: Addressing, *, is_certain: bool) -> None:
    """Fill in a frame from its build. Only a build that `is_certain` may override the report."""
    frame, address, image = site.frame, site.address, placement.image
    virtual = placement.virtual(address) if address else None
    if address is None or virtual is None:
        if not frame.function:
            reason = advice.NO_LOAD_ADDRESS if address else advice.NO_ADDRESS
            frame.status, frame.reason = FrameStatus.UNKNOWN, reason.format(name=frame.module)
        return
    instruction = placement.instruction(virtual, address.role)
    location = image.locate(instruction)
    frame.code_key = key_at(image, instruction)
    if frame.function and (frame.is_inlined or (frame.file and not location.file)):
        return  # the report was made with debug information, and the build has nothing to add
    base = 0 if addressing is Addressing.ELF else image.base
    if frame.image_offset is None and not site.is_expanded:
        frame.image_offset = virtual - base
    if location.start is not None:
        frame.function_start = location.start - base
    if location.names and (is_certain or _may_infer(frame, location)):
        frame.status = FrameStatus.RESOLVED if is_certain else FrameStatus.INFERRED
        _describe(site, location, without_thumb_bit(virtual, image), may_rename=is_certain)
    elif is_certain and _is_neighbours_name(frame, image, virtual):
        frame.function = frame.function_offset = None
        frame.name_is_doubtful = False
    if not location.names and not _has_own_name(frame, image, virtual):
        frame.hints = image.hints_at(instruction)
    if not frame.function:
        frame.status = FrameStatus.NO_SYMBOL
        of_os = is_system(frame)
        frame.reason = advice.unnamed(image, instruction, frame.module, is_system=of_os)
        frame.needs_debug_file = advice.debug_file_helps(image, instruction, is_system=of_os)


def _may_infer(frame: Frame, location: Location) -> bool:
    return not frame.function or names_agree(frame.function, location.names)


def _is_neighbours_name(frame: Frame, image: Image, virtual: int) -> bool:
    """Tell whether the report gave a stripped function the name of the nearest export."""
    if not (frame.function and frame.name_is_doubtful):
        return False
    return names_agree(frame.function, image.names_before(virtual))


def _has_own_name(frame: Frame, image: Image, virtual: int) -> bool:
    """Tell whether the report's name can be trusted, for a function that its build cannot name."""
    if not frame.function or frame.name_is_doubtful:
        return False
    return not names_agree(frame.function, image.names_before(virtual))


def _describe(site: Site, location: Location, virtual: int, *, may_rename: bool) -> None:
    frame = site.frame
    if not frame.function or (may_rename and frame.function not in location.names):
        frame.function = location.names[0]
    frame.name_is_doubtful = False
    if location.start is not None and not site.is_expanded:
        frame.function_offset = virtual - location.start
    if location.file and (may_rename or not frame.file):
        frame.file, frame.line = location.file, location.line
        frame.inlined = [] if site.is_expanded else [InlinedCall(*c) for c in location.inlined]
    elif location.file:
        frame.line_differs = frame.line != location.line


def with_feature(line: Instruction, arch: str | None) -> Instruction:
    return replace(line, feature=line.feature or disassembly.feature_of(line.text, arch))


def _disassemble(top: Site, placement: Placement | None) -> list[Instruction]:
    if not (placement and top.address and top.address.role is Role.CURRENT):
        return []
    if (virtual := placement.virtual(top.address)) is None:
        return []
    printed = top.frame.address
    shift = 0 if printed is None else without_pac(printed, placement.image) - virtual
    current = placement.instruction(virtual, Role.CURRENT)
    return [
        Instruction(address, text, address == current + shift, feature)
        for address, text, feature in disassembly.around(placement.image, current, shift)
    ]
