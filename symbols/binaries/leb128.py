"""LEB128, the numbers of variable length in debug information."""


def read(table: bytes | bytearray | memoryview, position: int) -> tuple[int, int]:
    """Return an unsigned number, and the position after it."""
    number = 0
    for count, byte in enumerate(table[position : position + 10]):
        number |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return number, position + count + 1
    return number, len(table)
