"""What a function's first instructions tell of its frame."""

import re
from typing import NamedTuple

from symbols.binaries.function_table import Function
from symbols.lookup.disassembly import decoder_for
from symbols.lookup.image import Image
from symbols.unwind.branches import JUMP

# rsp, 0x48     sp, #8     sp, sp, #0x5e0
MAKES_ROOM = re.compile(r"(?:[re]?sp, )+#?(?P<bytes>0x[0-9a-f]+|\d)")
MAX_BYTES = 128


class Prologue(NamedTuple):
    #: Of the frame, with its return address. 0 if it is not known, as on arm64.
    size: int = 0
    #: On arm64: the function keeps a frame record, and does not merely save the register.
    sets_x29: bool = False


def read_prologue(image: Image, function: Function) -> Prologue:
    decoder = decoder_for(image.arch, is_arm_mode=function.is_arm_mode)
    code = image.code(function.start, min(function.end - function.start, MAX_BYTES))
    instructions = [each[2:] for each in decoder.disasm_lite(code, function.start)]
    if image.arch == "arm64":
        return Prologue(sets_x29=any(text.startswith("x29, sp") for _, text in instructions))
    return Prologue(_frame_size(instructions, image.arch))


def _frame_size(instructions: list[tuple[str, str]], arch: str) -> int:
    word = 8 if arch == "x86_64" else 4
    size = 0
    for mnemonic, operands in instructions:
        if mnemonic.removesuffix(".w") in ("push", "vpush"):
            size += (8 if mnemonic == "vpush" else word) * (operands.count(",") + 1)
        elif mnemonic == "str" and operands.endswith(("[sp, #-4]!", "[sp, #-0x4]!")):
            size += word
        elif mnemonic.startswith("sub") and (room := MAKES_ROOM.fullmatch(operands)):
            size += int(room["bytes"], 0)
            if arch != "arm":  # What x86 pushes after this is a call's arguments.
                break
        elif size and (mnemonic in ("call", "bl", "blx") or JUMP.fullmatch(mnemonic)):
            break
    return size + word if size and arch != "arm" else size
