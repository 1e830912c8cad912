"""Finding the binaries in a file: through zip, tar, compression and fat Mach-O, at any depth.

Members are written under numbered names, so that nothing in an archive chooses a path.
"""

import bz2
import errno
import gzip
import itertools
import lzma
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from symbols.base.text import storable
from symbols.base.units import MB
from symbols.binaries import file_types
from symbols.binaries.contents import RefusalError, check_length
from symbols.binaries.file_types import HEAD_BYTES
from symbols.binaries.limits import BuildLimits

MAX_DEPTH = 8
ZIP_MAGICS = (b"PK\x03\x04", b"PK\x05\x06")
DECOMPRESSORS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\0": lzma.open,
    b"BZh": bz2.open,
}
#: The offset and size of a slice, in the 32-bit and the 64-bit fat header.
FAT_SLICES = dict(
    zip(file_types.FAT_MAGICS, map(struct.Struct, (">8xII4x", ">8xQQ8x")), strict=True)
)
CORRUPTION_ERRORS = (
    zipfile.BadZipFile,
    tarfile.TarError,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    ValueError,
)
#: "../lib.so", "lib/../../lib.so", "/lib.so", "C:\lib.so"
ESCAPING_PATH = re.compile(r"^[/\\]|^[A-Za-z]:[/\\]|(?:^|[/\\])\.\.(?:[/\\]|$)")


class Found(NamedTuple):
    """A file to store. Its name leads through the archives: "app.zip/lib.aar/jni/x86/lib.so"."""

    name: str
    path: Path


class Skipped(NamedTuple):
    name: str
    reason: str


class UnsafeArchiveError(RefusalError):
    """Refuses the whole upload, however deep in it the cause lies."""


def unpack(path: Path, name: str, folder: Path, limits: BuildLimits) -> Iterator[Found | Skipped]:
    """List every file in `path`, writing binaries to `folder` where they need a copy."""
    return _Unpacker(folder, limits).file(path, name, depth=0)


def read_head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def may_hold_builds(head: bytes, name: str) -> bool:
    is_archive = head.startswith((*ZIP_MAGICS, *DECOMPRESSORS)) or _is_tar(head)
    return is_archive or file_types.is_build(head, name)


def _is_tar(head: bytes) -> bool:
    return head[257:262] == b"ustar"


class _Unpacker:
    def __init__(self, folder: Path, limits: BuildLimits) -> None:
        self.paths = (folder / str(number) for number in itertools.count())
        self.limits = limits
        self.bytes = 0
        self.members = 0

    def file(self, path: Path, name: str, depth: int) -> Iterator[Found | Skipped]:
        if depth > MAX_DEPTH:
            raise UnsafeArchiveError(f"Archives are nested more than {MAX_DEPTH} deep.")
        head = read_head(path)
        if not may_hold_builds(head, name):
            yield Skipped(name, file_types.why_not(head))
        elif head.startswith(file_types.FAT_MAGICS):
            yield from self._fat(path, name, depth)
        elif file_types.is_mapping(head) and not file_types.mapping_uuid(name):
            yield Skipped(name, file_types.UNNAMED_MAPPING)
        elif file_types.is_build(head):
            yield Found(name, path)
        else:
            yield from self._archive(path, name, head, depth)

    def _archive(self, path: Path, name: str, head: bytes, depth: int) -> Iterator[Found | Skipped]:
        try:
            if _is_tar(head):
                with path.open("rb") as file:
                    yield from self._tar(file, name, depth)
            elif head.startswith(ZIP_MAGICS):
                yield from self._zip(path, name, depth)
            else:
                yield from self._compressed(path, name, head, depth)
        except (*CORRUPTION_ERRORS, OSError) as error:
            # gzip and bzip2 report bad data as an OSError, but with no number.
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise
            raise RefusalError(f"The archive is truncated or damaged ({error}).") from error

    def _zip(self, path: Path, name: str, depth: int) -> Iterator[Found | Skipped]:
        try:
            archive = zipfile.ZipFile(path)
        except NotImplementedError as error:
            raise zipfile.BadZipFile(error) from error
        with archive:
            members = archive.infolist()
            for member in members:
                self._count_member(member.filename, member.file_size)
            for member in members:
                inner = _join(name, member.filename)
                if member.filename.endswith("/") or stat.S_ISLNK(member.external_attr >> 16):
                    continue
                try:
                    stream = archive.open(member)
                except RuntimeError:
                    yield Skipped(inner, "Encrypted, or compressed by a method that is not read.")
                    continue
                with stream:
                    yield from self._member(stream, inner, depth)

    def _tar(self, file: IO[bytes], name: str, depth: int) -> Iterator[Found | Skipped]:
        with tarfile.open(fileobj=file, mode="r:") as archive:
            for member in archive:
                self._count_member(member.name, member.size)
                if member.isfile() and (stream := archive.extractfile(member)):
                    yield from self._member(stream, _join(name, member.name), depth)
            # tarfile takes a header that is cut or damaged for the end of the archive.
            file.seek(archive.offset)
            if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise tarfile.ReadError("it has no end mark")

    def _compressed(
        self, path: Path, name: str, head: bytes, depth: int
    ) -> Iterator[Found | Skipped]:
        decompress = next(how for magic, how in DECOMPRESSORS.items() if head.startswith(magic))
        with decompress(path) as stream:
            is_tar = _is_tar(stream.read(HEAD_BYTES))
            stream.seek(0)
            if is_tar:
                yield from self._tar(stream, name, depth)
                # The checksum comes last, and is only checked once it is read.
                while chunk := stream.read(MB):
                    self._count_bytes(len(chunk))
            else:
                inner = re.sub(r"\.(gz|xz|bz2)$", "", name)
                yield from self._member(stream, inner, depth, count_bytes=True)

    def _fat(self, path: Path, name: str, depth: int) -> Iterator[Found | Skipped]:
        length = path.stat().st_size
        with path.open("rb") as file:
            entry, count = FAT_SLICES[file.read(4)], int.from_bytes(file.read(4))
            check_length(file.tell() + entry.size * count, length)
            slices = list(entry.iter_unpack(file.read(entry.size * count)))
            check_length(max(offset + size for offset, size in slices), length)
            for offset, size in slices:
                self._count_bytes(size)
                file.seek(offset)
                copy = next(self.paths)
                with copy.open("wb") as target:
                    for done in range(0, size, MB):
                        target.write(file.read(min(MB, size - done)))
                yield from self._copy(copy, name, depth)

    def _member(
        self, stream: IO[bytes], name: str, depth: int, *, count_bytes: bool = False
    ) -> Iterator[Found | Skipped]:
        """Extract a member only if it starts like a binary or an archive."""
        head = stream.read(HEAD_BYTES)
        if not may_hold_builds(head, name):
            yield Skipped(name, file_types.why_not(head))
            return
        copy = next(self.paths)
        with copy.open("wb") as target:
            for chunk in itertools.chain([head], iter(partial(stream.read, MB), b"")):
                self._count_bytes(len(chunk) if count_bytes else 0)
                target.write(chunk)
        yield from self._copy(copy, name, depth)

    def _copy(self, path: Path, name: str, depth: int) -> Iterator[Found | Skipped]:
        """Look into a member. A damaged one is skipped whole, and the others are kept."""
        try:
            contents = list(self.file(path, name, depth + 1))
        except UnsafeArchiveError:
            raise
        except RefusalError as error:
            contents = [Skipped(name, str(error))]
        if Found(name, path) not in contents:
            path.unlink()
        yield from contents

    def _count_member(self, member: str, size: int) -> None:
        if ESCAPING_PATH.search(member):
            raise UnsafeArchiveError(
                f"The archive has a member whose path leaves its folder: {storable(member)[:200]}"
            )
        self.members += 1
        if self.members > self.limits.archive_members:
            limit = self.limits.describe("archive_members")
            raise UnsafeArchiveError(f"The archive has more members than {limit}.")
        self._count_bytes(max(size, 0))

    def _count_bytes(self, size: int) -> None:
        self.bytes += size
        if self.bytes > self.limits.unpacked_bytes:
            limit = self.limits.describe("unpacked_bytes")
            raise UnsafeArchiveError(f"The archive expands to more bytes than {limit}.")


def _join(archive: str, member: str) -> str:
    member = storable(member).replace("\\", "/").removeprefix("./")
    return f"{archive}/{member}" if archive else member
