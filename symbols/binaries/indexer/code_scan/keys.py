"""Computing the key of each function, and whether any other in the build has the same."""

import re
from array import array
from collections import Counter
from functools import lru_cache
from hashlib import blake2b

from symbols.binaries import key_table
from symbols.binaries.indexer.code_scan.functions import ScannedFunction
from symbols.binaries.indexer.code_scan.masking import kind_of, mask
from symbols.binaries.key_table import SKETCH_DIGITS, FunctionKey

#: A function with more copies than this is common.
MAX_COPIES = 32
#: What a release changes in a string or a name though the function stays the same.
VOLATILE_TEXT = re.compile(
    r"""
    (?<![\w.+~/-]) [\w.+~/-]* /                           # the folders in "/build/1.2/ops/conv.cc"
    | (?P<extension> \.(?:cc?|cpp|cxx|h|hpp|mm?) ) :\d+   # the line in "conv.cc:42"
    | (?<=lts_) \d{8}                                     # the date in "absl::lts_20250814"
    """,
    re.VERBOSE,
)


class KeyCollector:
    def __init__(self) -> None:
        self._keys: dict[int, FunctionKey] = {}

    def add(self, function: ScannedFunction) -> None:
        self._keys[function.start] = _key(function)

    def sections(self) -> dict[str, bytes]:
        digests = Counter(key.digest for key in self._keys.values())
        copies = Counter((key.digest, key.constants) for key in self._keys.values())
        for start, key in self._keys.items():
            self._keys[start] = key._replace(
                is_unique=digests[key.digest] == 1,
                is_common=copies[key.digest, key.constants] > MAX_COPIES,
            )
        return {"keys": key_table.to_table(self._keys.items())}


def _key(function: ScannedFunction) -> FunctionKey:
    code = mask(function.instructions)
    texts = {_lasting_text(text) for text in (*function.strings, *function.named_calls)}
    references = "\0".join(sorted(texts)).encode()
    return FunctionKey(
        digest=_hash(array("I", code.instructions).tobytes() + references, 8),
        is_unique=False,
        is_common=False,
        constants=_hash(array("I", code.constants).tobytes(), 2),
        references=_hash(references, 4),
        length=len(function.instructions),
        sketch=_sketch(code.instructions),
    )


@lru_cache(maxsize=4096)
def _lasting_text(text: str) -> str:
    return VOLATILE_TEXT.sub(r"\g<extension>", text)


def _hash(data: bytes, length: int) -> str:
    return blake2b(data, digest_size=length).hexdigest()


def _sketch(instructions: list[int]) -> str:
    """Share the instructions' hashes out among buckets, and keep a digit of the least in each."""
    digits = ["0"] * SKETCH_DIGITS
    for number in sorted(set(map(_kind_hash, instructions)), reverse=True):
        digits[number % SKETCH_DIGITS] = "123456789abcdef"[number // SKETCH_DIGITS % 15]
    return "".join(digits)


@lru_cache(maxsize=65536)
def _kind_hash(instruction: int) -> int:
    return int(_hash(kind_of(instruction).to_bytes(4), 4), 16)
