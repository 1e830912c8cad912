"""The worker asks only for what is stored, and must get exactly what a whole reading gives."""

from dataclasses import replace

import pytest

from ingest.formats import ReportLimits, read
from tests.benchmarks.whole_reports import WholeReports
from tests.ingest.formats.samples import REPORTS, message, protobuf_tombstone, zipped
from tests.support import needs, sentry_events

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


@pytest.mark.parametrize("format", ["protobuf", "ips"])
def test_other_threads_are_only_counted(format):
    data = next(WholeReports().whole(format, 1))
    (brief,), (whole,) = read(data, BRIEF).crashes, read(data).crashes
    assert [thread.frames for thread in brief.threads] == [[]] * len(whole.threads)
    assert len(whole.threads) > 100
    assert all(thread.frames for thread in whole.threads)
    assert_same_is_stored(data)


def test_a_tombstone_that_comes_with_an_event_is_read_briefly_too():
    event = sentry_events.ndk(breadcrumbs=[{"message": "paid"}, {}])
    tombstone = sentry_events.tombstone_item(next(WholeReports().whole("protobuf", 1)))
    data = sentry_events.enveloped(event, tombstone)
    (brief,) = read(data, BRIEF).crashes
    assert {len(thread.frames) for thread in brief.threads} == {0}
    assert len(brief.log) == 202
    assert_same_is_stored(data)


def test_a_sanitizers_stack_still_takes_a_build_id_from_another_thread():
    report = (
        "==4100==ERROR: AddressSanitizer: heap-use-after-free on address 0x0070 at pc 0x7001\n"
        "READ of size 4 at 0x0070 thread T1\n"
        "    #0 0x7a00001234  (/data/app/libink.so+0x1234)\n"
        "    #1 0x7a00005678  (/data/app/libink.so+0x5678)\n"
    )
    frame = message((1, 0x40), (6, "/data/app/libink.so"), (8, "ab" * 10))
    waiting = message((1, 4200), (2, message((2, "ink"), (4, frame))))
    (crash,) = read(protobuf_tombstone((14, report), (16, waiting)), BRIEF).crashes
    assert [frame.build_id for frame in crash.frames] == ["ab" * 10] * 2
