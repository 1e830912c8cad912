"""Where the calls and jumps in a build's machine code lead."""

import re
from typing import NamedTuple

from symbols.binaries.function_table import Function
from symbols.lookup.disassembly import decoder_for
from symbols.lookup.image import Image

# jmp   jne   bnd jmp   b   b.ne   bne.w   cbz   tbnz   br   braa   bx
JUMP = re.compile(
    r"(?:bnd |notrack )?j[a-z]+|[ct]bn?z|br(?:a[ab]z?)?"
    r"|bx?\.?(?:eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?(?:\.w)?"
)
# 0x1a40     #0x1a40     w0, #3, #0x1a40
DIRECT = re.compile(r"(?:^|#)(?P<target>0x[0-9a-f]+)$")
X86_CALL, X86_CALL_BYTES = 0xE8, 5


class Jumps(NamedTuple):
    targets: set[int]
    has_indirect: bool


def call_target(image: Image, return_address: int, *, is_thumb: bool) -> int | None:
    """Return where the call before an address leads, unless it calls through a pointer."""
    if image.arch in ("x86", "x86_64"):
        code = image.code(return_address - X86_CALL_BYTES, X86_CALL_BYTES)
        if len(code) < X86_CALL_BYTES or code[0] != X86_CALL:
            return None
        target = return_address + int.from_bytes(code[1:], "little", signed=True)
        return target if image.is_code(target) else None
    start = return_address - 4
    decoder = decoder_for(image.arch, is_arm_mode=not is_thumb)
    for _, size, mnemonic, operands in decoder.disasm_lite(image.code(start, 4), start, 1):
        if size == 4 and mnemonic.startswith("bl") and (direct := DIRECT.search(operands)):
            return int(direct["target"], 16)
    return None


def jumps_out_of(image: Image, function: Function) -> Jumps:
    """Find a function's tail calls, and the jumps to its cold part."""
    decoder = decoder_for(image.arch, is_arm_mode=function.is_arm_mode)
    code = image.code(function.start, function.end - function.start)
    targets, has_indirect = set(), False
    for _, _, mnemonic, operands in decoder.disasm_lite(code, function.start):
        if not JUMP.fullmatch(mnemonic):
            has_indirect |= mnemonic in ("ldr", "add") and operands.startswith("pc,")
        elif direct := DIRECT.search(operands):
            targets.add(int(direct["target"], 16))
        else:
            has_indirect |= operands != "lr"
    outside = {target for target in targets if not function.start <= target < function.end}
    return Jumps(outside, has_indirect)
