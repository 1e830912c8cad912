"""What the child process refuses, and what happens when it dies."""

import os
import random
import signal
import struct
import subprocess
import sys
import threading

import pytest

from symbols.base.units import MB
from symbols.binaries.contents import RefusalError
from symbols.binaries.index import Index
from symbols.binaries.indexer.process import Indexer, IndexerError
from symbols.binaries.limits import BuildLimits
from symbols.lookup.image import Image
from tests.support import crashy, needs

SAMPLES = [crashy.UNSTRIPPED, crashy.STRIPPED, crashy.DEBUG, crashy.DYLIB, crashy.DSYM_FILE]
IDS = ["unstripped", "stripped", "debug", "dylib", "dsym"]


@pytest.fixture
def index(indexer, tmp_path):
    def index(data):
        (tmp_path / "binary").write_bytes(data)
        (tmp_path / "index").unlink(missing_ok=True)
        indexer.index(tmp_path / "binary", tmp_path / "index")
        return Image([Index(tmp_path / "index")])

    return index


@pytest.fixture
def pipe(tmp_path):
    """A file whose reader hangs."""
    os.mkfifo(tmp_path / "pipe")
    return tmp_path / "pipe"


@pytest.mark.parametrize("sample", SAMPLES, ids=IDS)
def test_a_file_cut_anywhere_is_refused(index, sample):
    data = sample.read_bytes()
    for length in [4, 20, 63, *range(100, len(data), len(data) // 20), len(data) - 1]:
        with pytest.raises(RefusalError, match="truncated"):
            index(data[:length])


@pytest.mark.parametrize("sample", SAMPLES, ids=IDS)
def test_a_damaged_file_is_refused_or_gives_an_index_that_is_safe_to_read(index, sample):
    dice = random.Random(1)
    filled = [at for at, byte in enumerate(sample.read_bytes()) if byte]
    usable = 0
    for _ in range(40):
        data = bytearray(sample.read_bytes())
        for position in dice.sample(filled, 4):
            data[position] = dice.randrange(256)
        try:
            image = index(data)
        except RefusalError:
            continue
        usable += 1
        for address in range(0x4000, 0x4600, 12):
            location = image.locate(address)
            assert "\0" not in "".join([*location.names, location.file or ""])
    assert usable


def test_damaged_dwarf_is_refused_by_name(index):
    data = bytearray(crashy.DSYM_FILE.read_bytes())
    (offset,) = struct.unpack_from("<I", data, data.index(b"__debug_info") + 48)
    data[offset : offset + 60] = b"\x7f" * 60
    with pytest.raises(RefusalError, match="lines cannot be read"):
        index(data)


@pytest.mark.parametrize(
    ("sample", "offset", "value", "reason"),
    [
        (crashy.STRIPPED, 16, 1, "object file"),
        (crashy.STRIPPED, 18, 8, "processor"),
        (crashy.DYLIB, 12, 1, "object file"),
    ],
    ids=["elf object", "mips", "mach-o object"],
)
def test_a_binary_that_no_crash_can_be_in_is_refused(index, sample, offset, value, reason):
    data = bytearray(sample.read_bytes())
    data[offset] = value
    with pytest.raises(RefusalError, match=reason):
        index(data)


def test_a_parser_that_hangs_fails_one_file(pipe):
    with Indexer(BuildLimits(index_seconds=1)) as indexer:
        with pytest.raises(RefusalError, match=r"CRASHBOARD_MAX_INDEX_SECONDS \(1\)"):
            indexer.identify(pipe)
        assert indexer.identify(crashy.STRIPPED).build_id == crashy.BUILD_ID


@pytest.mark.parametrize(
    ("number", "error", "message"),
    [(signal.SIGSEGV, RefusalError, "parser crashed"), (signal.SIGTERM, IndexerError, "stopped")],
)
def test_a_crash_fails_one_file_but_a_shutdown_blames_none(indexer, pipe, number, error, message):
    indexer.identify(crashy.STRIPPED)

    def interrupt():
        with pipe.open("wb"):  # returns once the child is reading
            indexer._child.send_signal(number)

    threading.Thread(target=interrupt).start()
    with pytest.raises(error, match=message):
        indexer.identify(pipe)
    assert indexer.identify(crashy.STRIPPED).build_id == crashy.BUILD_ID


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_file_that_needs_too_much_memory_is_refused(tmp_path):
    huge = tmp_path / "huge.so"
    huge.write_bytes(crashy.UNSTRIPPED.read_bytes())
    os.truncate(huge, 1024 * MB)
    with Indexer(BuildLimits(index_memory_bytes=400 * MB)) as indexer:
        with pytest.raises(RefusalError, match="CRASHBOARD_MAX_INDEX_MEMORY_BYTES"):
            indexer.index(huge, tmp_path / "index")
        assert indexer.index(crashy.UNSTRIPPED, tmp_path / "index")[1].has_lines


def test_native_libraries_load_only_where_and_when_they_are_needed():
    script = f"""
import sys
import ingest.resolution, symbols.binaries.local_files
from symbols.lookup import disassembly, folder_catalog
def show(): print(*sorted({{"capstone", "django", "lief", "symbolic"}} & set(sys.modules)), "|")
with folder_catalog.FolderCatalog([{str(crashy.STRIPPED)!r}, {str(crashy.PATCHED)!r}]) as catalog:
    image = catalog.image({crashy.BUILD_ID!r}); image.locate(0x44F4); show()
    disassembly.around(image, 0x44F4); show()
    catalog.image({crashy.PATCHED_ID!r}); show()
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=needs.ROOT, text=True)
    assert output.splitlines() == ["|", "capstone |", "capstone symbolic |"]
