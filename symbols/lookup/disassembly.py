"""The instructions around an address, through capstone, which is loaded when first needed."""

import re
import threading
from collections import deque
from typing import Any, NamedTuple

from symbols.lookup import cpu_features
from symbols.lookup.image import Image

BEFORE, AFTER = 6, 4
LONGEST_INSTRUCTION = 15
#: Instructions of varying length are decoded from the function's start, if that is this near.
MAX_RUN_UP = 16 * 1024
#: How lldb lists an instruction that is newer than itself: ".long 0x04bf5820 ; unknown opcode".
UNDECODED = re.compile(r"\.(?:long|inst|word)\s+0x(?P<word>[0-9a-f]{8})\b")

_this_thread = threading.local()


class Decoded(NamedTuple):
    address: int
    text: str
    feature: str | None


def around(image: Image, address: int, shift: int = 0) -> list[Decoded]:
    """Decode the code near a virtual address. `shift` is added to every address shown."""
    function = image.function_at(address)
    decoder = _listing_decoder(image.arch, is_arm_mode=bool(function and function.is_arm_mode))
    if decoder is None or not image.code(address, 1) or address + shift < 0:
        return []
    start = max(function.start, -shift) if function else address
    first = _first_to_show(decoder, image, start, address)
    reach = (AFTER + 1) * (LONGEST_INSTRUCTION if image.arch.startswith("x86") else 4)
    listing = _decode(decoder, image.code(first, address - first + reach), first + shift)
    earlier = sum(instruction.address < address + shift for instruction in listing)
    end = (function.end if function else address + reach) + shift
    return [
        instruction for instruction in listing[: earlier + 1 + AFTER] if instruction.address < end
    ]


def feature_of(text: str, arch: str | None) -> str | None:
    """Name the feature that a line of a debugger's own listing needs."""
    if arch in (None, "arm64") and (undecoded := UNDECODED.match(text)):
        code = int(undecoded["word"], 16).to_bytes(4, "little")
        return _decode(_listing_decoder("arm64"), code, 0)[0].feature
    return cpu_features.feature_in_text(text)


def _first_to_show(decoder: Any, image: Image, start: int, address: int) -> int:
    """Return the address of the instruction that lies up to `BEFORE` instructions earlier."""
    if image.arch == "arm64":
        return address - 4 * min(BEFORE, (address - start) // 4)
    if not 0 < address - start <= MAX_RUN_UP:
        return address
    run_up = deque(decoder.disasm_lite(image.code(start, address - start), start), maxlen=BEFORE)
    # Data among the code can put the decoder out of step.
    if not run_up or any(mnemonic == ".byte" for _, _, mnemonic, _ in run_up):
        return address
    first_address, *_ = run_up[0]
    last_address, last_size, *_ = run_up[-1]
    return int(first_address) if last_address + last_size == address else address


def _decode(decoder: Any, code: bytes, address: int) -> list[Decoded]:
    decoder.detail = True
    listing = []
    for instruction in decoder.disasm(code, address):
        text = f"{instruction.mnemonic} {instruction.op_str}".strip()
        groups = map(instruction.group_name, instruction.groups) if instruction.id else ()
        by_group = cpu_features.feature_in_groups(filter(None, groups))
        feature = by_group or cpu_features.feature_in_text(text)
        listing.append(Decoded(instruction.address, text, feature))
    return listing


def _listing_decoder(arch: str, *, is_arm_mode: bool = False) -> Any:
    """Making a decoder costs half as much as a listing, so a thread keeps its one for arm64."""
    if arch != "arm64":
        return decoder_for(arch, is_arm_mode=is_arm_mode)
    if not hasattr(_this_thread, "arm64"):
        _this_thread.arm64 = decoder_for(arch)
    return _this_thread.arm64


def decoder_for(arch: str, *, is_arm_mode: bool = False) -> Any:
    """Make a decoder. It keeps state, so threads cannot share one."""
    import capstone

    modes = {
        "arm64": (capstone.CS_ARCH_AARCH64, capstone.CS_MODE_ARM),
        "arm": (
            capstone.CS_ARCH_ARM,
            capstone.CS_MODE_ARM if is_arm_mode else capstone.CS_MODE_THUMB,
        ),
        "x86": (capstone.CS_ARCH_X86, capstone.CS_MODE_32),
        "x86_64": (capstone.CS_ARCH_X86, capstone.CS_MODE_64),
    }
    if arch not in modes:
        return None
    decoder = capstone.Cs(*modes[arch])
    decoder.skipdata = True
    return decoder
