from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from django.core.exceptions import ValidationError

from ingest.crash import Addressing, Crash, Platform
from ingest.facts import Facts, facts_of, time_of
from ingest.uploads.metadata import clean_metadata
from ingest.versions import at_or_after, version_key

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)


def report(**facts):
    return Crash("test", Addressing.LOADED, **facts)


def system(facts):
    return facts.os_name, facts.os_version, facts.os_build, facts.beta


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ({}, ("iOS", "", "", False)),
        ({"os_version": "26.4"}, ("iOS", "26.4", "", False)),
        ({"os_version": "iOS 26.4"}, ("iOS", "26.4", "", False)),
        ({"os_name": "ios", "os_version": "26.4 beta 2"}, ("iOS", "26.4", "", True)),
        ({"os_version": "Version 26.4 (Build 23E5207q)"}, ("iOS", "26.4", "23E5207q", True)),
        ({"os_version": "macOS 15.1"}, ("macOS", "15.1", "", False)),
    ],
)
def test_a_bare_dump_takes_the_senders_word(said, expected):
    assert system(facts_of(report(platform=Platform.APPLE), said, "iOS")) == expected


def test_a_stated_fact_beats_the_sender():
    stated = report(os_name="iOS", os_version="26.3", device="iPhone17,3")
    said = {"os_version": "26.4", "os_build": "23E5207q", "device": "x", "app_version": "2.0"}
    facts = facts_of(stated, said, "iOS")
    assert system(facts) == ("iOS", "26.3", "", False)
    assert (facts.device, facts.app_version) == ("iPhone17,3", "2.0")


def test_a_version_of_another_os_is_not_believed():
    facts = facts_of(report(os_name="Android"), {"os_version": "iOS 26.4"}, "iOS")
    assert system(facts) == ("Android", "", "", False)


def test_a_version_from_prose_is_never_assumed():
    suggested = report(platform=Platform.APPLE, suggested_os_version="26.4")
    assert facts_of(suggested, {}, "iOS").os_version == ""


def test_a_corrected_version_drops_the_old_build():
    facts = Facts("iOS", "26.4", "23E5207q", beta=True, device="a")
    assert system(facts.corrected({"os_version": "26.5"})) == ("iOS", "26.5", "", False)
    assert facts.corrected({"device": ""}) == Facts("iOS", "26.4", "23E5207q", beta=True)


@pytest.mark.parametrize(
    ("stated", "has_year", "expected"),
    [
        ("2025-06-01T10:00-04:00", True, "2025-06-01T14:00Z"),
        ("2025-06-01T10:00", True, "2025-06-01T08:00Z"),
        ("2000-03-01T10:00", False, "2026-03-01T09:00Z"),
        ("2000-12-31T10:00", False, "2025-12-31T09:00Z"),
        ("2000-02-29T10:00", False, "2024-02-29T09:00Z"),
        ("2000-03-10T20:00", False, NOW.isoformat()),  # a device east of the project's zone
        ("2031-01-01T00:00Z", True, NOW.isoformat()),
        ("1970-01-18T00:00Z", True, NOW.isoformat()),
        ("0001-01-01T00:00+14:00", True, NOW.isoformat()),
    ],
)
def test_times(stated, has_year, expected):
    crash = report(occurred_at=datetime.fromisoformat(stated), year_is_known=has_year)
    assert time_of(crash, {}, ZoneInfo("Europe/Berlin"), NOW) == datetime.fromisoformat(expected)


def test_the_senders_time_is_used_only_where_the_report_has_none():
    said = {"occurred_at": "2026-01-01T00:00:00+00:00"}
    stated = datetime(2026, 2, 1, tzinfo=timezone(timedelta(hours=1)))
    assert time_of(report(), said, UTC, NOW) == datetime(2026, 1, 1, tzinfo=UTC)
    assert time_of(report(occurred_at=stated), said, UTC, NOW) == stated


@pytest.mark.parametrize(
    "text",
    ["2026-01-01T02:00:00+02:00", "2026-01-01T02:00:00 02:00", "2026-01-01 00:00", "2026-01-01"],
)
def test_spellings_of_a_time(text):
    assert clean_metadata({"occurred_at": text}) == {"occurred_at": "2026-01-01T00:00:00+00:00"}


@pytest.mark.parametrize(
    ("fields", "tags", "words"),
    [
        ({"occurred_at": "01/02/2026"}, [], "occurred_at must look like"),
        ({"occurred_at": "2026-13-01T00:00"}, [], "occurred_at must look like"),
        ({"device": "a\0b"}, [], "device holds a control character"),
        ({"device": "a" * 101}, [], "device is longer"),
        ({}, ["gpu"], "key:value"),
        ({}, [f"k{n}:v" for n in range(21)], "at most 20 tags"),
    ],
)
def test_bad_metadata_is_named(fields, tags, words):
    with pytest.raises(ValidationError, match=words):
        clean_metadata(fields, tags)


def test_versions_sort_by_number():
    ordered = ["9", "10", "26.4 beta", "26.4", "26.4 (9)", "26.4 (10)", "26.10", "Baklava"]
    assert sorted(set(ordered), key=version_key) == ordered


@pytest.mark.parametrize(
    ("version", "floor", "expected"),
    [
        ("2.0.0", "2.0", True),
        ("2.10", "2.9", True),
        ("2.0-rc1", "2.0", False),
        ("", "2.0", False),
        ("main", "2.0", False),
    ],
)
def test_at_or_after(version, floor, expected):
    assert at_or_after(version, floor) is expected


@pytest.mark.parametrize(
    ("said", "label"),
    [
        ("iOS v26.4", "iOS 26.4"),
        ("iOS 26,4", "iOS 26.4"),
        ("iOS 26.4.0", "iOS 26.4"),
        ("iOS 26.0", "iOS 26.0"),
        ("iOS 26.4.10", "iOS 26.4.10"),
        ("Android 8.1.0", "Android 8.1.0"),
    ],
)
def test_one_version_is_one_series_however_it_is_written(said, label):
    assert Facts().corrected({"os_version": said}).os_label == label
