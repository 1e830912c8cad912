import gzip
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile as File

from crashboard.dashboard.presenters import paste_preview
from crashboard.upstream.models import Library
from ingest.models import Crash, Project, Upload
from tests.support import crashy
from tests.support.crashes import backtrace, crash, tombstone
from tests.support.pages import query_count, words
from tests.support.pasting import land, poll, preview, save


@pytest.fixture
def client(signed_in, member, project):
    return signed_in(member)


def test_the_preview_shows_facts_and_frames_and_stores_nothing(client):
    page = preview(
        client, text=tombstone("decode", "caller_of_decode"), app_version="2.4", tags="unit:npu"
    )
    for shown in ("New issue", "SIGSEGV", "Android 15", "2.4", "unit:npu", "caller_of_decode"):
        assert shown in page
    assert not Upload.objects.exists()


def test_the_preview_says_whose_bug_it_is(client, project):
    assert "<dd>LiteRT " in preview(client, text=tombstone("tflite::Subgraph::Invoke"))

    Library.objects.create(project=project, name="Our <fork>", symbols="tflite::*")
    assert "<dd>Our &lt;fork&gt; " in preview(client, text=tombstone("tflite::Subgraph::Invoke"))


def test_the_preview_names_the_issue_that_it_would_join(client, project):
    crash(project, tombstone("decode"))
    page = preview(client, text=tombstone("decode"))
    assert "Belongs to APP-1" in words(page)
    assert "New issue" not in page


def test_the_preview_shows_an_apple_crashs_signal_beside_its_exception(client):
    text = (
        "Exception Type:  EXC_CRASH (SIGSEGV)\n\nThread 0 Crashed:\n0  App  0x100004000 run + 8\n"
    )
    assert "EXC_CRASH SIGSEGV" in words(preview(client, text=text))


def test_the_preview_warns_of_a_text_that_was_saved_before(client, project):
    crash(project, backtrace("run"))
    assert "saved before" not in preview(client, text=backtrace("ran"))
    assert "will not be counted again" in preview(client, text=backtrace("run"), os_version="26.4")
    crash(project, text := tombstone("decode"))
    assert "will not be counted again" in preview(client, text=text)


def test_the_preview_says_why_something_is_no_crash(client):
    assert "Java or Kotlin exception" in preview(client, text="FATAL EXCEPTION: main")


def test_the_preview_keeps_text_as_text(client):
    sent = File("<img src=x>.txt", tombstone("run", message="<script>x</script>").encode())
    page = preview(client, files=sent, device="<i>")
    assert "&lt;script&gt;x" in page
    assert not re.search("<script|<img|<i>", page)


def test_the_preview_reads_no_more_than_its_share(client, monkeypatch):
    first, second = (File(f"{name}.txt", tombstone(name).encode()) for name in ("decode", "encode"))
    monkeypatch.setattr(paste_preview, "PREVIEW_BYTES", first.size + 10)
    page = preview(client, files=[first, second], heads=File("huge.log", b"01-01 00:00"))
    assert (page.count("New issue"), page.count("Too large to preview")) == (1, 2)


def test_the_preview_holds_no_more_than_its_share_of_frames(client, monkeypatch):
    monkeypatch.setattr(paste_preview, "PREVIEW_FRAMES", 2)
    sent = [File(f"{name}.txt", tombstone(name).encode()) for name in ("decode", "encode")]
    assert "what is in 1 file too large to preview" in preview(client, files=sent)


def test_the_preview_of_a_long_log_is_short(client):
    page = preview(client, text="".join(tombstone(f"step{number}") for number in range(8)))
    assert page.count("<article") == 5
    assert "holds 3 more crashes" in page


def test_a_version_in_the_prose_is_offered_and_never_assumed(client):
    text = "It crashes on iOS 26.4:\n\n" + backtrace("decode")
    assert 'data-os-version="iOS 26.4"' in preview(client, text=text)
    assert "data-os-version" not in preview(client, text=text, os_version="iOS 26.4")
    land(client, text=text)
    assert Crash.objects.get().environment.os_version == ""


def test_one_crash_lands_on_its_issue_with_its_details(client, member):
    url = land(
        client, text=backtrace("decode"), os_version="iOS 26.4 beta", tags="unit:npu, model:big one"
    )
    stored = Crash.objects.get()
    assert url == f"/issues/{stored.issue_id}/"
    facts = stored.environment.facts
    assert (facts.os_label, facts.beta, facts.tags) == (
        "iOS 26.4",
        True,
        ("model:big one", "unit:npu"),
    )
    assert stored.upload.sender == f"user:{member.pk}"


def test_an_older_crash_lands_on_itself_and_not_on_the_issues_latest(client):
    land(client, text=tombstone("decode", at="2026-06-15 10:00:00+0000"))
    url = land(client, text=tombstone("decode", at="2026-01-15 10:00:00+0000"))
    assert url == f"/crashes/{Crash.objects.get(occurred_at__month=1).pk}/"


def test_the_demo_takes_a_paste_only_after_a_warning(client, project, other_project):
    assert "This is the demo" not in client.get("/projects/app/paste/").text
    Project.objects.filter(pk=project.pk).update(is_demo=True)
    page = client.get("/projects/app/paste/").text
    assert "This is the demo" in page
    assert 'href="/projects/other/paste/"' in page
    assert "This project is the demo" in save(client, text=tombstone("decode")).text
    assert not Upload.objects.exists()
    land(client, text=tombstone("decode"), into_demo="on")
    assert project.crashes.count() == 1


def test_the_page_keeps_asking_and_then_says_that_the_worker_is_slow(client):
    answer = save(client, text=tombstone("decode"))
    for _ in range(15):
        assert "Finding its issue" in answer.text
        answer = poll(client, answer)
    assert "the worker is busy or not running" in answer.text


def test_several_files_land_on_a_summary(client):
    files = [File("a.txt", tombstone("decode").encode()), File("notes.txt", b"hello")]
    files.append(File("b.gz", gzip.compress((tombstone("decode") + tombstone("encode")).encode())))
    page = client.get(land(client, text=" \n", files=files)).text
    assert "3 crashes in 2 issues" in page
    assert "From 3 uploads" in page
    assert "No native crash was found" in page


def test_a_crash_in_two_files_counts_once_in_the_summary(client):
    text = tombstone("decode")
    files = [File("a.txt", text.encode()), File("b.txt", f"A log:\n{text}{text}".encode())]
    assert "1 crash in 1 issue" in client.get(land(client, files=files)).text


def test_text_with_no_crash_is_kept_and_lands_on_the_reason(client):
    url = land(client, text="hello \0 world")
    assert url == f"/uploads/{Upload.objects.get().pk}/"
    assert "No crash" in client.get(url).text


def test_pasting_twice_counts_once_and_says_so(client):
    text = backtrace("decode")
    assert land(client, text=text) == land(client, text=text)
    assert Crash.objects.count() == 1
    assert "This was sent before" in client.get("/projects/app/uploads/").text


def test_text_beyond_djangos_form_limit_arrives_whole(client, settings):
    data = b"x" * 99 * 1024 + b"\n" + tombstone("decode").encode()
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 1024
    assert land(client, text=File("text", data)).startswith("/issues/")
    assert (Upload.objects.get().data, Upload.objects.get().name) == (data, "")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"text": " \n"}, "There is nothing to save"),
        ({"files": ("empty.txt", b"")}, "The file is empty"),
        (
            {"files": ("libcrashy.so", crashy.STRIPPED.read_bytes()[:99])},
            'under <a href="/builds/"',
        ),
        ({"files": ("App.dSYM.zip", b"PK\3\4")}, "This is a build"),
        ({"files": ("big.gz", gzip.compress(b"x" * 9999))}, "CRASHBOARD_MAX_UPLOAD_BYTES"),
        ({"tags": "npu"}, "must look like key:value"),
        ({"device": "a\0b"}, "Null characters"),
        ({"os_version": "banana"}, "is not an OS version"),
        ({"confirmed_os": "[[1, 2]]"}, "The chosen OS versions are garbled"),
        ({"os_version": "9" * 999}, "at most 100 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause_and_saves_nothing(client, settings, fields, message):
    settings.CRASHBOARD_MAX_UPLOAD_BYTES = 5000
    sent = {"text": tombstone("decode")} | fields
    if "files" in sent:
        sent["files"] = File(*sent["files"])
    assert message in save(client, **sent).text
    assert not Upload.objects.exists()


def test_without_scripts_a_refusal_keeps_the_text_and_a_save_shows_the_summary(client):
    text = "\n" + backtrace("decode")
    refused = client.post("/projects/app/paste/", {"text": text, "tags": "npu"}).text
    assert f">\n{text}</textarea>" in refused
    assert 'value="npu"' in refused
    assert (
        "Reading what you saved"
        in client.post("/projects/app/paste/", {"text": text}, follow=True).text
    )


@pytest.mark.parametrize("ids", ["", "x", "%00", "0" * 32])
def test_a_summary_of_no_known_upload_is_not_found(client, ids):
    assert client.get(f"/projects/app/paste/summary/?ids={ids}").status_code == 404


def test_a_viewer_cannot_paste(signed_in, viewer, project):
    assert save(signed_in(viewer), text=tombstone("decode")).status_code == 403


def test_queries_do_not_grow_with_a_summary(client):
    def count(size):
        files = [File(f"{n}.txt", tombstone(f"step{n}").encode()) for n in range(size)]
        return query_count(client, land(client, files=files))

    assert count(2) == count(7)
