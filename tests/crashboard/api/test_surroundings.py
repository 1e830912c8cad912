"""A crash's log, registers, other threads and heap stacks, in the API and on its page."""

import pytest

from ingest.models import Crash
from symbols.base.errors import OutageError
from tests.ingest.formats.samples import (
    NOTICE,
    THREADTIME,
    TOMBSTONE,
    message,
    prefixed,
    protobuf_tombstone,
)
from tests.support.crashes import crash
from tests.support.pages import words

LOG = (
    "03-04 10:11:02.123  4100  4100 I Notes   : opened <b>secret-diary</b>\n"
    "03-04 10:11:11.623  4100  4123 E Ink     : no pen\n"
)


@pytest.fixture
def from_logcat(project):
    return crash(project, LOG + NOTICE + prefixed(THREADTIME, TOMBSTONE))


def detail(with_token, stored):
    return with_token("read").get(f"/api/v1/crashes/{stored.pk}/").json()


def test_a_logcats_lines_take_their_year_and_zone_from_the_crash(from_logcat, with_token):
    assert detail(with_token, from_logcat)["log"][1] == {
        "time": "2026-03-04T09:11:11.623000Z",
        "level": "error",
        "category": "Ink",
        "text": "no pen",
        "in_crashed_thread": True,
    }


def test_the_page_shows_them_as_text(from_logcat, admin_client):
    assert "Log before the crash" in admin_client.get(f"/crashes/{from_logcat.pk}/").text
    fragment = admin_client.get(f"/crashes/{from_logcat.pk}/log/").text
    assert "<b>" not in fragment
    shown = words(fragment).replace("\N{MINUS SIGN}", "-")
    assert shown.startswith("-10.0 s Notes opened <b>secret-diary</b> -0.5 s Ink error no pen Grey")


def test_none_of_it_goes_upstream(from_logcat, with_token):
    upstream = with_token("read").get(f"/api/v1/issues/{from_logcat.issue_id}/upstream/")
    assert "libink.so" in upstream.text
    assert "diary" not in upstream.text


def test_registers_threads_and_heap_stacks(project, with_token, admin_client):
    heap = message((3, 7), (4, message((4, "malloc"))), (5, 8), (6, message((4, "free"))))
    cause = message((1, "Use After Free"), (2, message((3, heap))))
    stored = crash(project, protobuf_tombstone((15, cause)))
    found = detail(with_token, stored)

    assert found["registers"] == {"x1": "0x7"}
    assert [thread["name"] for thread in found["threads"]] == ["main (4100)"]
    assert [(each["name"], each["frames"][0]["function"]) for each in found["heap_stacks"]] == [
        ("deallocated by thread 8", "free"),
        ("allocated by thread 7", "malloc"),
    ]
    assert "Allocation stacks" in admin_client.get(f"/crashes/{stored.pk}/").text
    assert admin_client.get(f"/crashes/{stored.pk}/threads/").text.count('thread" open>') == 2


def test_they_are_null_once_the_upload_is_pruned(from_logcat, with_token):
    Crash.objects.update(upload=None)
    found = detail(with_token, from_logcat)
    assert [found[name] for name in ("log", "registers", "threads", "heap_stacks")] == [None] * 4
    assert len(found["frames"]) == 4


def test_a_crash_is_still_given_while_builds_cannot_be_fetched(
    from_logcat, with_token, monkeypatch
):
    def resolve(*arguments, **options):
        raise OutageError("The storage is down.")

    monkeypatch.setattr("ingest.uploads.all_threads.resolve", resolve)
    found = detail(with_token, from_logcat)
    assert (found["threads"], len(found["frames"])) == (None, 4)
