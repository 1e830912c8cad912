"""The frame that Apple's unwinder loses when code calls a null function pointer.

The unwinder follows frame pointers. A callee at address 0 never saved one, so the stack goes on
with the caller's caller. On Arm, the call left its return address in the link register.
"""

from ingest.crash import Crash, Frame
from ingest.formats.apple.images import ImageList
from ingest.formats.fields.frames import POINTER_BITS

#: Some reporters move a return address back into its call, or clear its Thumb bit.
INSTRUCTION_BYTES = 4
NOTE = "Frame 1 is taken from the link register, since the report's stack leaves it out."


def restore_caller(crash: Crash, images: ImageList, caller: Frame | None = None) -> None:
    """Insert the caller of address 0. `caller` has its name, if the report gives that."""
    if not (crash.frames and crash.starts_at_top) or crash.frames[0].address != 0:
        return
    if crash.termination and crash.termination.is_watchdog:
        return  # The app was killed for not responding, whatever it called.
    link = crash.registers.get("lr")
    # A reporter also prints zero for an address that it does not know.
    if not link or crash.registers.get("pc", 0) != 0 or _is_listed(link, crash.frames[1:2]):
        return
    caller = caller or Frame()
    caller.address = link
    images.place([caller])
    if caller.image_offset is not None:
        crash.frames.insert(1, caller)
        crash.notes.append(NOTE)


def _is_listed(link: int, frames: list[Frame]) -> bool:
    for frame in frames:
        distance = ((frame.address or 0) & POINTER_BITS) - (link & POINTER_BITS)
        if abs(distance) <= INSTRUCTION_BYTES:
            return True
    return False
