"""The worker asks only for what is stored, and must get exactly what a whole reading gives."""

from dataclasses import replace

import pytest

from ingest.formats import ReportLimits, read
from tests.ingest.formats.samples import REPORTS, zipped
from tests.support import needs

BRIEF = ReportLimits(is_brief=True)


def stored_parts(reading):
    """Of the log, only its length is stored."""
    crashes = [replace(crash, threads=[], log=len(crash.log)) for crash in reading.crashes]
    return replace(reading, crashes=crashes)


def assert_same_is_stored(data):
    assert stored_parts(read(data, BRIEF)) == stored_parts(read(data))


@pytest.mark.parametrize("path", sorted(REPORTS.glob("*.*")), ids=lambda path: path.name)
def test_a_sample_is_stored_the_same(path):
    assert_same_is_stored(path.read_bytes())


def test_real_reports_are_stored_the_same():
    paths = [path for path in needs.corpus().glob("*/*") if ".expect." not in path.name]
    assert paths
    for path in paths:
        assert_same_is_stored(path.read_bytes())


@pytest.mark.parametrize("step", [1, -1])
def test_the_same_one_of_two_copies_is_kept(step):
    names = ["android/tombstone-full-15.txt", "android/proto-segv-apk-library.pb"][::step]
    assert_same_is_stored(zipped({name: needs.corpus(name).read_bytes() for name in names}))
