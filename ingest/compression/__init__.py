"""Compressing uploads, with zstd and a dictionary of what crash reports have in common.

A zstd frame names its dictionary by number. Stored uploads need theirs for ever, so a dictionary
is never changed or removed. `python -m tests.dictionary` trains the next one.
"""

import zlib
from functools import cache
from pathlib import Path

import zstandard

DICTIONARIES = Path(__file__).parent
CURRENT_DICTIONARY = 1
#: Level 6 saves another 7% for three or four times the CPU, which a waiting request would spend.
LEVEL = 3


class UnreadableError(Exception):
    """An upload's stored bytes cannot be had. The message says why, and may be shown to users."""


def compress(data: bytes) -> bytes:
    # Threads cannot share a compressor. With a prepared dictionary, a new one is cheap.
    dictionary = _dictionary(CURRENT_DICTIONARY)
    return zstandard.ZstdCompressor(LEVEL, dictionary, write_checksum=True).compress(data)


def decompress(stored: bytes | memoryview) -> bytes:
    try:
        if stored[:4] != zstandard.FRAME_HEADER:
            return zlib.decompress(stored)  # as release 0.1.0 stored it
        dictionary = _dictionary(zstandard.get_frame_parameters(stored).dict_id)
        # Unlike `decompress`, this does not allocate whatever size a damaged header states.
        decoder = zstandard.ZstdDecompressor(dictionary).decompressobj()
        data = decoder.decompress(stored)
    except (zlib.error, zstandard.ZstdError) as error:
        raise UnreadableError(f"The stored upload is damaged: {error}") from error
    if not decoder.eof:
        raise UnreadableError("The stored upload is damaged: its end is missing.")
    return data


@cache
def _dictionary(number: int) -> zstandard.ZstdCompressionDict:
    path = DICTIONARIES / f"{number}.zdict"
    if not path.exists():
        raise UnreadableError(
            f"The stored upload needs compression dictionary {number}, which this release lacks. "
            "A later release stored it, or it is damaged."
        )
    dictionary = zstandard.ZstdCompressionDict(path.read_bytes())
    dictionary.precompute_compress(level=LEVEL)
    return dictionary
