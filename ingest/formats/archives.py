"""Opening gzip, zip and tar files, within the limits."""

import io
import lzma
import re
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from gzip import GzipFile

from ingest.formats.limits import ReportLimits

GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGICS = (b"PK\x03\x04", b"PK\x05\x06")
ZIP_ENTRY_MAGIC = b"PK\x01\x02"
TAR_MAGIC, TAR_MAGIC_OFFSET = b"ustar", 257
#: Enough for a gzipped request that holds a zip of gzipped logs.
MAX_NESTING = 4
CHUNK = 1 << 16
#: zipfile inflates these within a bound, and bzip2 and LZMA without one.
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)

# __MACOSX/._crash.ips
METADATA_MEMBER = re.compile(r"(?:^|/)(?:\._|\.DS_Store$)")
# bugreport-panther-UP1A.231005.007-2024-01-02-03-04-05.txt
BUGREPORT_TEXT = re.compile(r"(?:bugreport|dumpstate)-[^/]*\.txt")
# FS/data/tombstones/tombstone_03.pb
TOMBSTONE_FILE = re.compile(r"tombstone|native_crash")

#: What the standard library raises on a damaged archive.
CORRUPTION_ERRORS = (
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
    lzma.LZMAError,
    struct.error,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


def is_container(data: bytes) -> bool:
    return data.startswith((GZIP_MAGIC, *ZIP_MAGICS)) or _is_tar(data)


@dataclass(slots=True)
class Unpacker:
    """Extracts the files of one upload. All of its containers share one budget."""

    limits: ReportLimits
    #: What could not be opened, or only in part.
    problems: list[str] = field(default_factory=list)
    _members: int = 0
    _bytes_at_depth: dict[int, int] = field(default_factory=dict)

    def files(self, data: bytes, name: str = "", depth: int = 0) -> Iterator[tuple[str, bytes]]:
        """Yield the name and content of each plain file in `data`, which may itself be one."""
        self._bytes_at_depth[depth] = self._bytes_at_depth.get(depth, 0) + len(data)
        if self._room(depth) < 0:
            raise self.limits.too_large()
        if not is_container(data):
            yield name, data
        elif depth == MAX_NESTING:
            self.problems.append(f"Archives nested more than {MAX_NESTING} deep are not opened.")
        else:
            for member, content in self._open(data, name, depth + 1):
                yield from self.files(content, member, depth + 1)

    def _open(self, data: bytes, name: str, depth: int) -> Iterator[tuple[str, bytes]]:
        try:
            if data.startswith(GZIP_MAGIC):
                yield name, self._gunzip(data, depth)
            elif data.startswith(ZIP_MAGICS):
                yield from self._unzip(data, depth)
            else:
                yield from self._untar(data, depth)
        except CORRUPTION_ERRORS:
            self.problems.append("The archive is damaged or cut off.")

    def _room(self, depth: int) -> int:
        return self.limits.max_bytes - self._bytes_at_depth.get(depth, 0)

    def _count_members(self, count: int) -> None:
        self._members += count
        if self._members > self.limits.max_members:
            raise self.limits.too_many_members()

    def _gunzip(self, data: bytes, depth: int) -> bytes:
        """Return as much as can be inflated, since a cut-off log still holds its crashes."""
        content = io.BytesIO()
        with suppress(*CORRUPTION_ERRORS), GzipFile(fileobj=io.BytesIO(data)) as stream:
            while chunk := stream.read1(CHUNK):
                content.write(chunk)
                if content.tell() > self._room(depth):
                    raise self.limits.too_large()
            return content.getvalue()
        self.problems.append("The gzip data is damaged or cut off.")
        return content.getvalue()

    def _unzip(self, data: bytes, depth: int) -> Iterator[tuple[str, bytes]]:
        # Counted in the raw bytes, because ZipFile builds an object for every entry on opening.
        self._count_members(data.count(ZIP_ENTRY_MAGIC))
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = self._worth_reading(archive.infolist(), depth)
            if sum(member.file_size for member in members) > self._room(depth):
                raise self.limits.too_large()
            for member in members:
                if (content := self._extract(archive, member)) is not None:
                    yield member.filename, content

    def _worth_reading(self, members: list[zipfile.ZipInfo], depth: int) -> list[zipfile.ZipInfo]:
        """Leave out folders, Finder's metadata, and the traces and dumps that fill a bugreport."""
        files = [m for m in members if m.file_size and not METADATA_MEMBER.search(m.filename)]
        if not any(member.filename == "main_entry.txt" for member in files):
            return files
        tombstones = [member for member in files if TOMBSTONE_FILE.search(member.filename)]
        logs = [member for member in files if BUGREPORT_TEXT.fullmatch(member.filename)]
        if tombstones and sum(member.file_size for member in tombstones + logs) > self._room(depth):
            self.problems.append(
                "Only the bugreport's tombstones were read: its log is too large "
                "(CRASHBOARD_MAX_UPLOAD_BYTES)."
            )
            return tombstones
        return tombstones + logs

    def _extract(self, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes | None:
        if member.flag_bits & 1:
            self.problems.append("The zip file is encrypted. Upload it without a password.")
        elif member.compress_type not in BOUNDED_METHODS:
            self.problems.append("The zip file uses a method other than Deflate. Zip it again.")
        else:
            with suppress(*CORRUPTION_ERRORS), archive.open(member) as stream:
                return stream.read(member.file_size)
            self.problems.append("A member of the zip file is damaged.")
        return None

    def _untar(self, data: bytes, depth: int) -> Iterator[tuple[str, bytes]]:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            for member in archive:
                self._count_members(1)
                if not member.isfile() or METADATA_MEMBER.search(member.name):
                    continue
                if member.size > self._room(depth):
                    raise self.limits.too_large()
                if stream := archive.extractfile(member):
                    yield member.name, stream.read()


def _is_tar(data: bytes) -> bool:
    return data.startswith(TAR_MAGIC, TAR_MAGIC_OFFSET) and b"\0" in data[:TAR_MAGIC_OFFSET]
