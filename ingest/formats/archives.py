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
from ingest.formats.not_a_crash import BUGREPORT_ANR, EMPTY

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
# FS/data/anr/anr_2024-01-02-03-04-05-678
BUGREPORT_TRACE = re.compile(r"(?:^|/)FS/data/anr/")

LEFT_OUT_OF_BUGREPORT = "Not read. Of a bugreport, only the tombstones and the main log are."
LOG_TOO_LARGE = (
    "Only the bugreport's tombstones were read: its log is too large (CRASHBOARD_MAX_UPLOAD_BYTES)."
)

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
    #: The path of each file that was not read, and why. Finder's metadata is left out.
    skipped: list[tuple[str, str]] = field(default_factory=list)
    _members: int = 0
    _bytes_at_depth: dict[int, int] = field(default_factory=dict)

    def files(self, data: bytes, name: str = "", depth: int = 0) -> Iterator[tuple[str, bytes]]:
        """Yield the path and content of each plain file in `data`, which may itself be one."""
        self._bytes_at_depth[depth] = self._bytes_at_depth.get(depth, 0) + len(data)
        if self._room(depth) < 0:
            raise self.limits.too_large()
        if BUGREPORT_TRACE.search(name):  # The bugreport was unpacked, and packed again.
            self.skipped.append((name, BUGREPORT_ANR))
        elif not is_container(data):
            yield name, data
        elif depth == MAX_NESTING:
            self._refuse(name, f"Archives nested more than {MAX_NESTING} deep are not opened.")
        else:
            for member, content in self._open(data, name, depth + 1):
                yield from self.files(content, member, depth + 1)

    def _open(self, data: bytes, name: str, depth: int) -> Iterator[tuple[str, bytes]]:
        try:
            if data.startswith(GZIP_MAGIC):
                yield name, self._gunzip(data, depth)
            elif data.startswith(ZIP_MAGICS):
                yield from self._unzip(data, name, depth)
            else:
                yield from self._untar(data, name, depth)
        except CORRUPTION_ERRORS:
            self._refuse(name, "The archive is damaged or cut off.")

    def _refuse(self, name: str, problem: str) -> None:
        self.problems.append(problem)
        self.skipped.append((name, problem))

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

    def _unzip(self, data: bytes, name: str, depth: int) -> Iterator[tuple[str, bytes]]:
        # Counted in the raw bytes, because ZipFile builds an object for every entry on opening.
        self._count_members(data.count(ZIP_ENTRY_MAGIC))
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = self._worth_reading(archive.infolist(), name, depth)
            if sum(member.file_size for member in members) > self._room(depth):
                raise self.limits.too_large()
            for member in members:
                path = _path(name, member.filename)
                if (content := self._extract(archive, member, path)) is not None:
                    yield path, content

    def _worth_reading(
        self, members: list[zipfile.ZipInfo], name: str, depth: int
    ) -> list[zipfile.ZipInfo]:
        """Leave out folders, Finder's metadata, and the traces and dumps that fill a bugreport."""
        files = []
        for member in members:
            if METADATA_MEMBER.search(member.filename):
                continue
            if member.file_size:
                files.append(member)
            elif not member.filename.endswith("/"):
                self.skipped.append((_path(name, member.filename), EMPTY))
        if any(member.filename == "main_entry.txt" for member in files):
            return self._parts_of_bugreport(files, name, depth)
        return files

    def _parts_of_bugreport(
        self, files: list[zipfile.ZipInfo], name: str, depth: int
    ) -> list[zipfile.ZipInfo]:
        tombstones, logs = [], []
        for member in files:
            if TOMBSTONE_FILE.search(member.filename):
                tombstones.append(member)
            elif BUGREPORT_TEXT.fullmatch(member.filename):
                logs.append(member)
            elif BUGREPORT_TRACE.search(member.filename):
                self.skipped.append((_path(name, member.filename), BUGREPORT_ANR))
            else:
                self.skipped.append((_path(name, member.filename), LEFT_OUT_OF_BUGREPORT))
        if tombstones and sum(member.file_size for member in tombstones + logs) > self._room(depth):
            for log in logs:
                self._refuse(_path(name, log.filename), LOG_TOO_LARGE)
            return tombstones
        return tombstones + logs

    def _extract(
        self, archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: str
    ) -> bytes | None:
        if member.flag_bits & 1:
            self._refuse(path, "The zip file is encrypted. Upload it without a password.")
        elif member.compress_type not in BOUNDED_METHODS:
            self._refuse(path, "The zip file uses a method other than Deflate. Zip it again.")
        else:
            with suppress(*CORRUPTION_ERRORS), archive.open(member) as stream:
                return stream.read(member.file_size)
            self._refuse(path, "A member of the zip file is damaged.")
        return None

    def _untar(self, data: bytes, name: str, depth: int) -> Iterator[tuple[str, bytes]]:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            for member in archive:
                self._count_members(1)
                if not member.isfile() or METADATA_MEMBER.search(member.name):
                    continue
                if member.size > self._room(depth):
                    raise self.limits.too_large()
                if stream := archive.extractfile(member):
                    yield _path(name, member.name), stream.read()


def _path(archive: str, member: str) -> str:
    return f"{archive}/{member}" if archive else member


def _is_tar(data: bytes) -> bool:
    return data.startswith(TAR_MAGIC, TAR_MAGIC_OFFSET) and b"\0" in data[:TAR_MAGIC_OFFSET]
