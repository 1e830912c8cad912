"""An address in a dumped process, as the frame that a tombstone or an Apple report would list."""

from ingest.crash import Addressing, Crash, Frame, Trust
from ingest.formats.fields.frames import into_call, module_name
from symbols.unwind.process import LoadedModule


def frame_at(
    crash: Crash, address: int, module: LoadedModule | None, trust: Trust, base: int = 0
) -> Frame:
    """`base` is the virtual address of the module's start: 0 in all but a fixed-address program."""
    if module is None:
        return Frame(address=address, trust=trust)
    offset = address - module.address
    if crash.addressing is Addressing.ELF:
        offset = base + (offset if trust is Trust.CONTEXT else into_call(offset, crash.arch))
    return Frame(
        module=module_name(module.path) or None,
        path=module.path or None,
        build_id=module.build_id,
        address=address,
        image_offset=offset,
        trust=trust,
    )
