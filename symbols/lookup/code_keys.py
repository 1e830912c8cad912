"""The key of the function that a frame is in, with the frame's place there."""

import re

from symbols.binaries.key_table import INSTRUCTION_BYTES, FunctionKey
from symbols.lookup.image import Image

#: The highest byte of `bl`.
CALL = re.compile(rb"[\x94-\x97]")


def key_at(image: Image, address: int) -> FunctionKey | None:
    """Only a build whose arm64 code is stored has keys."""
    found = image.key_table.at(address) if image.key_table else None
    if found is None:
        return None
    start, key = found
    instructions = (address - start) // INSTRUCTION_BYTES
    highest_bytes = image.code(start, instructions * INSTRUCTION_BYTES)[3::INSTRUCTION_BYTES]
    calls = len(CALL.findall(highest_bytes))
    return key._replace(instructions_before=instructions, calls_before=calls)
