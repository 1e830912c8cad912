"""Crashes and symbol files that know only 16 bytes of a build id."""

import pytest

from ingest.crash import FrameStatus
from ingest.models import Crash
from symbols.binaries import ids
from symbols.builds.delete import delete_build
from symbols.builds.search import search_builds
from symbols.models import Build
from tests.support import crashy
from tests.support.builds import add_builds
from tests.support.crashes import crash, settle

SHORT = crashy.BUILD_ID[:32]
WHOLE, RIVAL = f"{SHORT}00000001", f"{SHORT}00000002"
SHORT_SYMBOLS = crashy.symbol_file(without=b"INFO")


@pytest.mark.parametrize(
    ("wanted", "binaries", "symbol_files", "found"),
    [
        (SHORT, [WHOLE], [], [WHOLE]),
        (WHOLE, [], [SHORT], [SHORT]),
        (SHORT, [], [SHORT], [SHORT]),
        (WHOLE, [WHOLE], [SHORT], [WHOLE, SHORT]),
        (SHORT, [WHOLE], [SHORT], [WHOLE, SHORT]),
        ("ab" * 8 + "00" * 8, ["ab" * 8], [], ["ab" * 8]),
        (WHOLE, [RIVAL], [], []),
        (WHOLE, [], [RIVAL], []),
        (WHOLE, [SHORT], [], []),
        (WHOLE, [RIVAL], [SHORT], []),
        (WHOLE, [WHOLE, RIVAL], [SHORT], [WHOLE]),
        (SHORT, [WHOLE, RIVAL], [SHORT], []),
    ],
)
def test_a_short_id_matches_only_where_no_doubt_is_left(wanted, binaries, symbol_files, found):
    files = [(each, "binary", each) for each in binaries]
    files += [(each, "breakpad", each) for each in symbol_files]
    assert ids.files_of(wanted, files) == found


def functions():
    settle()
    return [frame.function for frame in Crash.objects.get().report.frames]


@pytest.mark.parametrize(
    ("crash_id", "file"),
    [(SHORT, crashy.DEBUG), (crashy.BUILD_ID, SHORT_SYMBOLS)],
    ids=["in a crash", "in a file"],
)
def test_a_late_build_repairs_a_crash_and_its_deletion_is_noticed(project, crash_id, file):
    crash(project, crashy.tombstone(build_id=crash_id))
    add_builds(file, app_version="2.0")
    assert functions() == crashy.FUNCTIONS
    assert Crash.objects.get().facts.app_version == "2.0"
    delete_build(Build.objects.get())
    assert functions() == [None] * 5


def test_a_second_build_with_the_same_start_takes_the_names_away(project):
    add_builds(crashy.DEBUG)
    crash(project, crashy.tombstone(build_id=SHORT))
    own, rival = bytes.fromhex(crashy.BUILD_ID), bytes.fromhex(RIVAL)
    add_builds(crashy.DEBUG.read_bytes().replace(own, rival))
    assert functions() == [None] * 5


def test_a_binary_and_its_short_symbol_file_are_not_two_candidates(project):
    add_builds(crashy.STRIPPED, SHORT_SYMBOLS)
    frames = crash(project, crashy.tombstone(build_id=None)).report.frames
    assert [frame.function for frame in frames] == crashy.FUNCTIONS
    assert {frame.status for frame in frames} == {FrameStatus.INFERRED}


@pytest.mark.parametrize(
    "query", [SHORT, "576386473CFCDED1BE192E77B57478490", "57638647-3cfc-ded1-be19-2e77b5747849"]
)
def test_a_build_is_found_by_its_debug_id(db, query):
    add_builds(crashy.DEBUG, crashy.OTHER)
    assert search_builds(query).get().build_id == crashy.BUILD_ID
