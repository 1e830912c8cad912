"""Telling whether a caller's address really is that of a call, without a disassembler."""

from symbols.lookup.address import Role, without_thumb_bit
from symbols.lookup.image import Image

#: How far a tombstone moves a return address back. On ARM it depends on the call's length.
MOVED_BACK = {"arm64": (4,), "arm": (2, 4), "x86": (1,), "x86_64": (1,)}


def is_at_call(image: Image, virtual: int, role: Role) -> bool | None:
    """Return None where it cannot be known: in the innermost frame, or without the code."""
    if role is Role.CURRENT or not image.has_code or image.arch not in MOVED_BACK:
        return None
    address = without_thumb_bit(virtual, image)
    if image.arch == "arm64" and address % 4 == 1:  # Swift prints an async frame as `start + 1`
        return None
    returns = (
        [address + back for back in MOVED_BACK[image.arch]] if role is Role.CALL else [address]
    )
    return any(follows_call(image, at) for at in returns)


def follows_call(image: Image, address: int) -> bool:
    if image.arch in ("x86", "x86_64"):
        return any(_is_x86_call(image.code(address - size, size), size) for size in range(2, 8))
    word = int.from_bytes(image.code(address - 4, 4), "little")
    if image.arch == "arm64":
        return address % 4 == 0 and is_arm64_call(word)
    is_arm_call = address % 4 == 0 and _is_arm_call(word)
    if function := image.function_at(address - 1):
        return is_arm_call if function.is_arm_mode else _is_thumb_call(word)
    return is_arm_call or _is_thumb_call(word)  # only a symbol tells which of the two it is


def is_arm64_call(word: int) -> bool:
    return (
        word & 0xFC000000 == 0x94000000  # bl
        or word & 0xFEFFF000 == 0xD63F0000  # blr, and its authenticated forms such as blraa
    )


def _is_thumb_call(word: int) -> bool:
    first, second = word & 0xFFFF, word >> 16
    return (
        (first & 0xF800 == 0xF000 and second & 0xC000 == 0xC000)  # bl, blx label
        or second & 0xFF87 == 0x4780  # blx register
    )


def _is_arm_call(word: int) -> bool:
    return (
        word & 0x0F000000 == 0x0B000000  # bl
        or word & 0xFE000000 == 0xFA000000  # blx label
        or word & 0x0FFFFFF0 == 0x012FFF30  # blx register
    )


def _is_x86_call(code: bytes, size: int) -> bool:
    """Tell whether `code` is one whole call, prefixes aside."""
    if len(code) != size:
        return False
    if code[0] == 0xE8:  # a direct call
        return size == 5
    # An indirect call is FF /2. Its ModR/M byte tells what follows.
    mode, operation, register = code[1] >> 6, (code[1] >> 3) & 7, code[1] & 7
    if code[0] != 0xFF or operation != 2:
        return False
    length, base = 2, register
    if mode != 3 and register == 4:  # a SIB byte
        length = 3
        base = code[2] & 7 if size > 2 else register
    if mode == 1:  # an 8-bit displacement
        length += 1
    elif mode == 2 or (mode == 0 and base == 5):  # a 32-bit displacement
        length += 4
    return size == length
