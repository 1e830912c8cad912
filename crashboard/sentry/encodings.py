"""Undoing a Content-Encoding piece by piece, so that the caller can stop at a limit."""

import zlib
from collections.abc import Callable, Iterator
from functools import partial
from http import HTTPStatus

import brotli
import zstandard

from crashboard.sentry.discards import Reason
from crashboard.sentry.refusals import RefusalError, broken
from ingest.formats.archives import GZIP_MAGIC
from symbols.base.units import MB

PIECE_BYTES = MB
#: zlib copies whatever input a call leaves unread.
ZLIB_INPUT_BYTES = 64 * 1024
#: zstandard cannot bound what one call gives, but four bytes expand to at most 128 KiB.
ZSTD_INPUT_BYTES = 128


def decode(data: bytes, encoding: str) -> Iterator[bytes]:
    """Yield the plain bytes. Damage is refused after what came before it has been yielded."""
    name = encoding.strip().lower()
    if name in {"", "identity"}:
        name = "gzip" if data.startswith(GZIP_MAGIC) else "identity"
    if name not in DECODERS:
        raise RefusalError(
            HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
            Reason.BROKEN,
            "The Content-Encoding must be gzip, deflate, br or zstd.",
        )
    try:
        yield from DECODERS[name](data)
    except (EOFError, zlib.error, brotli.error, zstandard.ZstdError):
        raise broken(f"The {name} data is damaged or cut off.") from None


def _plain(data: bytes) -> Iterator[bytes]:
    yield data


def _zlib(data: bytes, wbits: int) -> Iterator[bytes]:
    decoder = zlib.decompressobj(wbits)
    for start in range(0, len(data), ZLIB_INPUT_BYTES):
        yield decoder.decompress(data[start : start + ZLIB_INPUT_BYTES], PIECE_BYTES)
        while not decoder.eof:
            piece = decoder.decompress(decoder.unconsumed_tail, PIECE_BYTES)
            if not piece:
                break
            yield piece
        if decoder.eof:
            return
    raise EOFError


def _deflate(data: bytes) -> Iterator[bytes]:
    """HTTP means zlib's framing by this name, yet some clients send the bare stream."""
    has_header = len(data) > 1 and data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
    return _zlib(data, zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)


def _brotli(data: bytes) -> Iterator[bytes]:
    decoder = brotli.Decompressor()
    yield decoder.process(data, output_buffer_limit=PIECE_BYTES)
    while not decoder.is_finished():
        piece = decoder.process(b"", output_buffer_limit=PIECE_BYTES)
        if not piece:
            raise EOFError
        yield piece


def _zstd(data: bytes) -> Iterator[bytes]:
    decoder = zstandard.ZstdDecompressor().decompressobj()
    for start in range(0, len(data), ZSTD_INPUT_BYTES):
        yield decoder.decompress(data[start : start + ZSTD_INPUT_BYTES])
        if decoder.eof:
            return
    raise EOFError


_gzip = partial(_zlib, wbits=16 + zlib.MAX_WBITS)
DECODERS: dict[str, Callable[[bytes], Iterator[bytes]]] = {
    "identity": _plain,
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
