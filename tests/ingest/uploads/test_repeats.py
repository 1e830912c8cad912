"""A report with no identity counts once for each text, and no distinct crash is lost."""

import gzip
import html
import json
import random
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from crashboard.changes import see_through
from ingest import formats, pipeline
from ingest.formats.text_hash import hash_text
from ingest.issues.corrections import correct_crash
from ingest.maintenance import index_texts
from ingest.maintenance.delete import delete_crash, delete_issue
from ingest.maintenance.reprocess import Reprocessing
from ingest.maintenance.retention import apply_retention
from ingest.models import Change, Crash, Issue, ReportText, Upload
from ingest.uploads.receive import receive_upload
from tests.support.archives import tarred, zipped
from tests.support.crashes import assert_counts_agree, backtrace, settle, tombstone

TEXT = backtrace("decode", "play")
#: Another launch: the same stack at other addresses.
RELAUNCHED = backtrace("decode", "play", slide=0x4000)
PERSON = "user:1"
WRAPPINGS = {
    "zip": zipped({"logs/bt.txt": TEXT, "notes.txt": "Hello"}),
    "gzip": gzip.compress(TEXT.encode()),
    "tar in gzip": gzip.compress(tarred({"bt.txt": TEXT})),
    "twice in a zip": zipped({"bt.txt": TEXT, "bt copy.txt": TEXT}),
    "windows": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "trimmed": "\n\n" + TEXT.strip(),
    "indented": TEXT.replace("    ", "\xa0\xa0"),
    "fenced": f"```text\n{TEXT}```\n",
    "page": f"<html><body><pre>{html.escape(TEXT)}</pre></body></html>",
    "whole page": f'<!DOCTYPE html>\n<head><meta charset="utf-8"></head>\n<PRE>\n{TEXT}</PRE>',
    "json string": json.dumps(TEXT),
    "json object": json.dumps({"log": TEXT}),
    "json lines": json.dumps({"crash": {"lines": TEXT.splitlines()}}, indent=2),
    "quoted": "".join(f"> {line}\n" for line in TEXT.splitlines()),
}


def receive(project, data, sender="token:1", key="", **metadata):
    data = data.encode() if isinstance(data, str) else data
    return receive_upload(project, [data], metadata=metadata, sender=sender, idempotency_key=key)[0]


def send(project, data, **options):
    """Return the upload's crashes."""
    received = receive(project, data, **options)
    pipeline.process_pending()
    received.refresh_from_db()
    assert received.status == Upload.Status.PROCESSED
    return list(received.all_crashes())


def reprocess(project):
    changes = Reprocessing(project, dry_run=False).run(lambda _: None)
    return changes.reread, changes.found


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_one_text_counts_once_whatever_wraps_it(project, wrapping):
    assert send(project, WRAPPINGS[wrapping]) == send(project, TEXT)
    assert reprocess(project) == (0, 0)
    assert Issue.objects.get().count == 1
    assert_counts_agree(project)


def test_copies_in_one_batch_count_once(project):
    for data in WRAPPINGS.values():
        receive(project, data)
    pipeline.process_pending()
    assert {each.all_crashes().get() for each in Upload.objects.all()} == {Crash.objects.get()}


def test_a_worker_that_is_overtaken_after_reading_stores_a_repeat(project, monkeypatch):
    receive(project, TEXT)
    analyse = pipeline.analyse_new_stacks

    def overtaken(*arguments):
        monkeypatch.undo()
        analysed = analyse(*arguments)
        send(project, WRAPPINGS["zip"])
        return analysed

    monkeypatch.setattr(pipeline, "analyse_new_stacks", overtaken)
    pipeline.process_pending()
    assert [each.all_crashes().get() for each in Upload.objects.all()] == [Crash.objects.get()] * 2


def in_ci_log(day):
    return "".join(f"2026-01-0{day}T03:04:05.1234567Z {line}\n" for line in TEXT.splitlines())


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (TEXT, RELAUNCHED),
        (f"Session 41\n{TEXT}", f"Session 42\n{TEXT}"),
        (in_ci_log(1), in_ci_log(2)),
        (json.dumps({"log": TEXT, "at": 41}), json.dumps({"log": TEXT, "at": 42})),
        (json.dumps({"crash-41": TEXT}), json.dumps({"crash-42": TEXT})),
        (f"<title>41</title><pre>{TEXT}", f"<title>42</title><pre>{TEXT}"),
    ],
    ids=["addresses", "words beside the stack", "times of a log", "field", "key", "title"],
)
def test_texts_that_differ_count_apart(project, first, second):
    assert send(project, first) != send(project, second)


def test_projects_count_apart(project, other_project):
    assert send(project, TEXT) != send(other_project, TEXT)


def test_equal_stacks_within_one_text_are_separate_crashes(project):
    log = tombstone("decode", at=None) + tombstone("decode", at=None)
    first = send(project, log)
    assert len(first) == 2
    assert send(project, zipped({"log.txt": log})) == first


def test_distinct_keys_count_apart(project):
    (plain,) = send(project, TEXT)
    assert len({plain, *send(project, TEXT, key="a"), *send(project, TEXT, key="b")}) == 3
    assert send(project, WRAPPINGS["zip"]) == [plain]


def test_a_copy_without_a_key_repeats_one_that_had_a_key(project):
    assert send(project, TEXT, key="a") == send(project, TEXT, sender=PERSON)


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ({"device": "iPhone16,2"}, {"device": "iPhone17,3"}, 2),
        ({"device": "iPhone16,2"}, {"app_version": "2.0"}, 2),
        ({"os_version": "26.4 beta 1"}, {"os_version": "26.4 beta 2"}, 2),
        ({"os_version": "26.4"}, {"os_version": "26.4 beta"}, 2),
        ({"tags": {"user": "1"}}, {"tags": {"user": "2"}}, 2),
        ({"occurred_at": "2026-06-01T10:00:00Z"}, {"occurred_at": "2026-06-01T10:05:00Z"}, 2),
        ({"os_version": "iOS 26.4"}, {"os_name": "ios", "os_version": "26.4"}, 1),
        ({}, {"os_version": "26.4"}, 1),
        ({"os_version": "26.4", "device": "iPhone16,2"}, {"os_version": "26.4"}, 1),
    ],
    ids=str,
)
def test_uploads_that_state_different_facts_count_apart(project, first, second, count):
    originals = [send(project, TEXT, **first), send(project, TEXT, **second)]
    assert [send(project, WRAPPINGS["gzip"], **facts) for facts in (first, second)] == originals
    assert reprocess(project) == (0, 0)
    assert Crash.objects.count() == count


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    ("text", "versions"),
    [
        (tombstone("run", os="unknown", at=None), ["14", "14.0", "API 34", "Android 14"]),
        (TEXT, ["iOS 26.5", "26.5", "26.5.0"]),
    ],
    ids=["Android", "iOS"],
)
def test_one_fact_in_several_spellings_counts_once(project, text, versions, is_first):
    if not is_first:
        send(project, text, os_version="11.0")
    assert len({send(project, text, os_version=version)[0] for version in versions}) == 1
    assert (reprocess(project), Crash.objects.count()) == ((0, 0), 1 if is_first else 2)


def test_a_repeat_stays_one_when_the_platform_changes(project):
    assert send(project, TEXT, os_version="26.5") == send(project, TEXT + "\n", os_version="26.5")
    project.apple_platform = "macOS"
    project.save(update_fields=["apple_platform"])
    reprocess(project)
    assert Crash.objects.count() == 1


def test_a_crash_that_learnt_a_fact_is_not_taken_for_one_that_contradicts_it(project):
    for facts in ({}, {"device": "iPhone16,2"}, {"device": "iPhone17,3"}):
        send(project, TEXT, **facts)
    assert sorted(each.facts.device for each in Crash.objects.all()) == ["iPhone16,2", "iPhone17,3"]


def test_a_paste_with_other_fields_adds_only_what_was_unknown(project):
    send(project, TEXT, sender=PERSON, os_version="26.4")
    send(project, TEXT, sender=PERSON, os_version="18.1", device="iPhone16,2")
    facts = Crash.objects.get().facts
    assert (facts.os_version, facts.device) == ("26.4", "iPhone16,2")
    assert_counts_agree(project)


def test_a_corrected_crash_is_still_recognised(project):
    (stored,) = send(project, TEXT, os_version="26.4")
    correct_crash(stored, {"os_version": "26.5"})
    send(project, WRAPPINGS["zip"], os_version="26.4")
    assert Crash.objects.get().facts.os_version == "26.5"


@pytest.mark.parametrize("key", ["", "a"])
def test_a_deleted_crash_can_be_sent_again_in_the_archive_that_held_it(project, key):
    archive = zipped({"a.txt": TEXT, "b.txt": backtrace("render")})
    gone, kept = send(project, archive, key=key)
    delete_crash(gone)
    assert reprocess(project) == (0, 0)

    again = send(project, archive, key=key)
    assert send(project, archive, key=key) == again
    assert reprocess(project) == (0, 0)
    assert (len(again), kept in again, Crash.objects.count()) == (2, True, 2)
    assert_counts_agree(project)


def test_a_deleted_crash_comes_back_from_a_copy_only_when_that_is_sent_again(project):
    (gone,) = send(project, TEXT)
    archive = zipped({"a.txt": TEXT, "b.txt": backtrace("render")})
    send(project, archive)
    delete_crash(gone)
    assert (reprocess(project), Crash.objects.count()) == ((0, 0), 1)
    assert len(send(project, archive)) == Crash.objects.count() == 2


def test_a_text_can_be_sent_again_while_its_issue_is_deleted(project, tiny_steps):
    for slide in range(5):
        send(project, backtrace("decode", slide=slide))
    delete_issue(Issue.objects.get())
    last = Crash.objects.order_by("pk").last()
    (again,) = send(project, gzip.compress(last.upload.data))
    settle()
    assert send(project, again.upload.data + b"\0") == [again] == list(Crash.objects.all())
    assert_counts_agree(project)


def test_reprocessing_does_not_take_a_repeat_for_its_neighbour(project):
    send(project, TEXT)
    send(project, zipped({"old.txt": TEXT, "new.txt": RELAUNCHED}))
    assert reprocess(project) == (0, 0)
    assert len({each.report.frames[0].address for each in Crash.objects.all()}) == 2


def test_a_better_reader_keeps_copies_together(project, monkeypatch):
    read = formats.read

    def without_top_frame(*arguments):
        reading = read(*arguments)
        return replace(reading, crashes=[replace(c, frames=c.frames[1:]) for c in reading.crashes])

    monkeypatch.setattr(formats, "read", without_top_frame)
    send(project, TEXT)
    send(project, WRAPPINGS["zip"])
    monkeypatch.undo()
    reprocess(project)
    send(project, WRAPPINGS["gzip"])
    assert Crash.objects.get().signature.title == "decode"


def test_a_text_is_known_for_as_long_as_its_crash_is_kept(project, settings):
    def prune_after(days):
        Upload.objects.update(created_at=F("created_at") - timedelta(days))
        Crash.objects.update(received_at=F("received_at") - timedelta(days))
        apply_retention()
        settle()

    settings.CRASHBOARD_KEEP_UPLOADS_DAYS, settings.CRASHBOARD_KEEP_CRASHES_DAYS = 7, 12
    first = send(project, TEXT)
    prune_after(10)
    assert not Upload.objects.exists()
    assert send(project, TEXT) == first
    prune_after(5)
    assert (Crash.objects.count(), ReportText.objects.count(), Upload.objects.count()) == (0, 0, 1)
    assert (reprocess(project), Issue.objects.get().count) == ((0, 0), 1)


def test_crashes_that_were_stored_without_their_texts_are_indexed(project, monkeypatch):
    monkeypatch.setattr(index_texts, "STEP_CRASHES", 2)
    stored = []
    for data in (TEXT, WRAPPINGS["gzip"], zipped({"a.txt": RELAUNCHED, "b.txt": backtrace("run")})):
        stored.append(send(project, data))
        ReportText.objects.all().delete()
    Change.start(project.pk, Change.Kind.INDEX_TEXTS)
    assert see_through(Change.objects.all()) == []

    assert send(project, WRAPPINGS["zip"], sender=PERSON) in stored[:2]
    assert send(project, RELAUNCHED) + send(project, backtrace("run")) == stored[2]
    assert (reprocess(project), Crash.objects.count()) == ((0, 0), 4)


def test_queries_do_not_grow_with_a_batch_or_with_the_crashes_of_a_text(project):
    def queries(keys):
        for key in keys:
            receive(project, TEXT, key=str(key))
        with CaptureQueriesContext(connection) as captured:
            pipeline.process_pending()
        return len(captured)

    queries([0])
    assert queries(range(1, 3)) == queries(range(3, 40))
    assert Crash.objects.count() == 40


@pytest.mark.parametrize("seed", range(3))
def test_the_count_is_that_of_distinct_texts_keys_and_devices_in_any_order(project, seed):
    chance, distinct = random.Random(seed), set()
    for number in range(40):
        text, device = chance.choice([TEXT, RELAUNCHED]), chance.choice("ABC")
        data = chance.choice([text, zipped({f"{number}.txt": text}), text + "\n" * number])
        key = f"key {number}" if chance.random() < 0.2 else ""
        receive(project, data, key=key, device=key or device)
        distinct.add((text, key or device))
        if chance.random() < 0.3:
            pipeline.process_pending()
    pipeline.process_pending()
    assert (reprocess(project), Crash.objects.count()) == ((0, 0), len(distinct))
    assert_counts_agree(project)


def test_the_stored_hashes_of_a_text_never_change():
    text = "> ```\r\n> frame #0: a&lt;b&gt;\xa0+ 8\r\n> ```"
    assert hash_text(text) == hash_text("frame #0: a<b> + 8")
    assert hash_text(text).hex() == "386e99caecfde27dc3ce7b0b067dd7d6"
