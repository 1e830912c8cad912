"""The issues that are shown as similar to one."""

import pytest

from ingest.grouping.matching import MAX_CANDIDATES
from ingest.index.similar import similar_issues
from ingest.issues import merging
from tests.support.crashes import crash, tombstone, upload

CALLERS = ("parse_header", "open_stream", "load_track", "start_player")
ABORTED = "6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------"


def libc(*functions):
    path = "/apex/com.android.runtime/lib64/bionic/libc.so"
    return [f"{0x5000:016x}  {path} ({function}+8)" for function in functions]


HEAP = libc("abort", "scudo::die()", "scudo::reportHeaderCorruption(void*)", "free")
THREAD = libc("__pthread_start(void*)", "__start_thread")


@pytest.fixture
def project(project):
    project.joins_similar_stacks = False
    project.save()
    return project


def similar(issue):
    issue.refresh_from_db()
    return [other for other, _ in similar_issues(issue)]


def test_issues_that_share_calls_nearer_the_top_come_first(project, monkeypatch):
    issue = crash(project, tombstone("read_u32", *CALLERS)).issue
    cousin = crash(project, tombstone("read_u8", *CALLERS[:-1], "start_recorder")).issue
    sibling = crash(project, tombstone("peek", "read_u32", *CALLERS)).issue
    crash(project, tombstone("render", "draw"))
    assert similar(issue) == [sibling, cousin]
    monkeypatch.setattr("ingest.index.similar.MAX_SIMILAR", 1)
    assert similar(issue) == [sibling]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            tombstone(*HEAP, "drop_frame", *CALLERS, signal=ABORTED),
            tombstone(*HEAP, "drop_packet", *CALLERS, signal=ABORTED),
        ),
        (
            tombstone(*libc("abort"), *CALLERS, signal=ABORTED, message="size > 0 failed"),
            tombstone(*libc("abort"), *CALLERS, signal=ABORTED),
        ),
        (
            tombstone(*libc("abort"), *CALLERS, signal=ABORTED, message="size > 0 failed"),
            tombstone(*libc("abort"), *CALLERS, signal=ABORTED, message="no codec"),
        ),
        (
            tombstone(*libc("abort"), *CALLERS, signal=ABORTED),
            tombstone(*CALLERS),
        ),
        (
            tombstone("0000000000001010  /data/app/libapp.so", *CALLERS),
            tombstone("0000000000008828  /data/app/libapp.so", *CALLERS),
        ),
    ],
    ids=["heap error elsewhere", "no message", "another message", "another fault", "stripped"],
)
def test_what_may_be_one_bug_is_similar_both_ways(project, one, other):
    first, second = crash(project, one).issue, crash(project, other).issue
    assert (similar(first), similar(second)) == ([second], [first])


@pytest.mark.parametrize(
    ("top", "bottom"),
    [(libc("abort"), THREAD), (libc("memcpy"), []), ([], ["dispatch", "run_loop"])],
    ids=["machinery", "memcpy", "distant callers"],
)
def test_unrelated_bugs_are_not_similar(project, top, bottom):
    issue = crash(project, tombstone(*top, "load", "open", "play", *bottom)).issue
    crash(project, tombstone(*top, "save", "close", "quit", *bottom))
    assert similar(issue) == []


def test_an_issues_own_signatures_crowd_out_no_other(project):
    stacks = [(f"site{number}", "read_u32", *CALLERS) for number in range(MAX_CANDIDATES + 2)]
    upload(project, "".join(tombstone(*stack) for stack in stacks))
    first, *rest = project.issues.order_by("pk")
    merging.merge(first, rest, None)
    outsider = crash(project, tombstone("read_u32", *CALLERS)).issue
    assert (similar(first), similar(outsider)) == ([outsider], [first])
