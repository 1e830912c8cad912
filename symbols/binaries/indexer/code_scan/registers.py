"""Which arm64 instructions overwrite a register."""


def writes_register(instruction: int) -> bool:
    """Tell whether the lowest five bits name a general register that is given a new value."""
    return (
        instruction & 0x1C000000 == 0x10000000  # arithmetic with a constant, and `adrp`
        or instruction & 0x0E000000 == 0x0A000000  # arithmetic on registers, and `mov`
        or instruction & 0x0E400000 == 0x08400000  # a load
    )
