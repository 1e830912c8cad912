import hashlib
import random
import zlib
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import pytest
import zstandard

from ingest.compression import DICTIONARIES, UnreadableError, compress, decompress
from tests.dictionary.__main__ import samples

REPORTS = Path(__file__).parents[1] / "fixtures/reports"
REPORT = (REPORTS / "tombstone.txt").read_bytes()
#: Stored uploads need each of these for ever. Add to the list, and never change it.
RELEASED = {"1.zdict": "8fb658bcac8ce8eb447e2fc2e4f1b44bf6e4620ac3bf72232e9f94b7b08e65f9"}


def test_released_dictionaries_never_change():
    files = DICTIONARIES.glob("*.zdict")

    assert {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files} == RELEASED


@pytest.mark.parametrize("data", [b"x", REPORT, random.Random(1).randbytes(300_000)], ids=len)
def test_bytes_come_back(data):
    assert decompress(compress(data)) == data
    assert decompress(memoryview(compress(data))) == data


def test_what_zlib_stored_comes_back():
    assert decompress(zlib.compress(REPORT, level=3)) == REPORT


@pytest.mark.parametrize("name", ["tombstone.txt", "apple.crash", "apple.ips", "lldb.txt"])
def test_a_report_that_was_not_trained_on_is_smaller_than_with_zlib(name):
    report = (REPORTS / name).read_bytes()

    assert len(compress(report)) < 0.9 * len(zlib.compress(report, level=3))


def test_threads_compress_at_once():
    reports = [REPORT * number for number in range(1, 200)]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda data: decompress(compress(data)), reports)) == reports


@pytest.mark.parametrize("stored", [compress(REPORT), zlib.compress(REPORT)], ids=["zstd", "zlib"])
def test_damage_never_gives_other_bytes(stored):
    for place in range(len(stored)):
        changed = stored[:place] + bytes([stored[place] ^ 0xFF]) + stored[place + 1 :]
        for damaged in (stored[:place], changed):
            with pytest.raises(UnreadableError, match="damaged"):
                decompress(damaged)


def test_a_later_releases_dictionary_is_named():
    later = zstandard.train_dictionary(1024, list(islice(samples(), 16)), k=200, d=8, dict_id=99)

    with pytest.raises(UnreadableError, match="dictionary 99"):
        decompress(zstandard.ZstdCompressor(dict_data=later).compress(REPORT))
