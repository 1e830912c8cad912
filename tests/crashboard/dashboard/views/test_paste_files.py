"""Several files in one save: each keeps its own OS, and the pages tell what becomes of each."""

import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ingest.formats import read_file
from ingest.maintenance.delete import delete_crash
from ingest.maintenance.reprocess import Reprocessing
from ingest.models import Crash, Upload
from ingest.uploads import listings
from tests.support.archives import tarred, zipped
from tests.support.crashes import backtrace, crash, tombstone, upload
from tests.support.pages import words
from tests.support.pasting import land, preview, save

#: It shows that it is from Android, but not from which version.
ANDROID = "backtrace:\n  #00  pc 0x0000000000001000  /data/app/lib/arm64/libapp.so (draw+8)\n"
ON_BETA = "It crashes on iOS 26.4 beta 1:\n\n"


@pytest.fixture
def client(signed_in, member, project):
    return signed_in(member)


def files(contents):
    return [
        SimpleUploadedFile(name, data.encode() if isinstance(data, str) else data)
        for name, data in contents.items()
    ]


def fates(page):
    """Return what a page says of each file in an archive."""
    rows = re.findall(r'<dt class="mono">(.*?)</dt>(.*?)</dd>', page, re.DOTALL)
    return {words(name): words(fate) for name, fate in rows}


def stored_systems():
    return {
        each.signature.title: f"{each.facts.os_name} {each.facts.version_label}".strip()
        for each in Crash.objects.all()
    }


def test_a_confirmed_version_is_for_its_file_alone_and_keeps_its_beta(client):
    sent = {"a.txt": ON_BETA + backtrace("decode"), "b.txt": ON_BETA + backtrace("render")}
    assert preview(client, files=files(sent)).count("Use iOS 26.4 beta 1") == 2
    chosen = {"file_ids": ["7", "8"], "confirmed_os": json.dumps([["8", "", "iOS 26.4 beta 1"]])}
    page = preview(client, files=files(sent), **chosen)
    assert (page.count("Use iOS 26.4 beta 1"), page.count("You chose iOS 26.4 beta 1")) == (1, 1)
    land(client, files=files(sent), **chosen)
    assert stored_systems() == {"decode": "iOS", "render": "iOS 26.4 beta 1"}


def test_a_confirmed_version_is_for_one_file_of_a_zip_and_overrides_the_typed_one(client):
    archive = zipped({"a.txt": ON_BETA + backtrace("decode"), "b.txt": ON_BETA + backtrace("run")})
    chosen = json.dumps([["0", "a.txt", "iOS 26.4 beta 1"]])
    land(client, files=files({"all.zip": archive}), os_version="18.2", confirmed_os=chosen)
    assert stored_systems() == {"decode": "iOS 26.4 beta 1", "run": "iOS 18.2"}


def test_a_confirmed_version_lapses_when_the_text_is_replaced(client):
    land(client, text=backtrace("run"), confirmed_os=json.dumps([["text", "", "iOS 26.4"]]))
    assert stored_systems() == {"run": "iOS"}


@pytest.mark.parametrize(
    ("typed", "apple", "android"),
    [
        ("iOS 26.4", "iOS 26.4", "Android"),
        ("26.4", "iOS 26.4", "Android"),
        ("iOS 26", "iOS 26.0", "Android"),
        ("Android 15", "iOS", "Android 15"),
        ("API 34", "iOS", "Android 14"),
    ],
)
def test_a_typed_version_is_only_for_crashes_of_its_os(client, typed, apple, android):
    land(client, files=files({"a.txt": backtrace("run"), "b.txt": ANDROID}), os_version=typed)
    assert stored_systems() == {"run": apple, "draw": android}


@pytest.mark.parametrize(
    ("typed", "fits"),
    [
        ("iPhone16,2", {"run"}),
        ("Mac15,6", {"run"}),
        ("Pixel 9", {"draw"}),
        ("SM-S928B", {"draw"}),
        ("Test rig 4", {"run", "draw"}),
    ],
)
def test_a_typed_device_is_only_for_crashes_of_its_platform(client, typed, fits):
    land(client, files=files({"a.txt": backtrace("run"), "b.txt": ANDROID}), device=typed)
    stored = Crash.objects.all()
    assert {each.signature.title for each in stored if each.facts.device == typed} == fits


@pytest.mark.parametrize("chosen", [["0", ""], ["1", "x/a.txt"], ["1", "x/b.txt"]])
def test_a_version_chosen_on_any_copy_of_a_crash_is_saved(client, chosen):
    text = ON_BETA + backtrace("decode")
    archive = zipped({"x/a.txt": text, "x/b.txt": text, "c.txt": ON_BETA + backtrace("run")})
    sent = {"a.txt": text, "z.zip": archive}
    fields = {"os_version": "18.5", "confirmed_os": json.dumps([[*chosen, "iOS 26.4 beta 1"]])}
    page = preview(client, files=files(sent), **fields)
    assert (page.count("You chose"), page.count("Use iOS 26.4 beta 1")) == (1, 1)
    land(client, files=files(sent), **fields)
    assert stored_systems() == {"decode": "iOS 26.4 beta 1", "run": "iOS 18.5"}


def test_a_major_version_of_apples_is_its_first_release(client):
    text = "It crashes on iOS 26:\n\n" + backtrace("decode")
    fields = {"os_version": "18", "confirmed_os": json.dumps([["text", "", "iOS 26"]])}
    assert "You chose iOS 26" in preview(client, text=text, **fields)
    land(client, text=text, files=files({"a.txt": backtrace("run")}), **fields)
    assert stored_systems() == {"decode": "iOS 26.0", "run": "iOS 18.0"}


def test_a_chosen_version_that_cannot_be_saved_is_not_shown_as_chosen(client, project):
    text = ON_BETA + backtrace("decode")
    crash(project, text, os_version="18.5")
    page = preview(client, text=text, confirmed_os=json.dumps([["text", "", "iOS 26.4 beta 1"]]))
    assert "You chose" not in page
    assert "edit the saved crash" in page


def test_a_version_that_two_systems_have_must_name_its_os(client):
    sent = {"a.txt": backtrace("run"), "b.txt": ANDROID}
    assert "from Android and iOS" in preview(client, files=files(sent), os_version="15")
    assert "from Android and iOS" in save(client, files=files(sent), os_version="15").text
    assert not Upload.objects.exists()
    land(client, text=ANDROID, os_version="15")
    assert stored_systems() == {"draw": "Android 15"}


def test_a_dump_of_elf_libraries_takes_no_version_of_apples(client):
    dump = backtrace("run", module="libapp.so").replace("EXC_BAD_ACCESS", "signal SIGSEGV")
    land(client, text=dump, os_version="iOS 26.4")
    assert stored_systems() == {"run": ""}


def test_the_preview_and_the_receipt_agree_on_every_file(client, project):
    crash(project, backtrace("old"))
    archive = zipped(
        {
            "new.txt": backtrace("fresh"),
            "twin.txt": backtrace("fresh"),
            "old.txt": backtrace("old"),
            "inner.tar": tarred({"two.log": tombstone("decode") + tombstone("decode")}),
            "<b>.txt": "FATAL EXCEPTION: main",
            "empty.txt": "",
            "folder/": "",
            "__MACOSX/._new.txt": "x",
        }
    )
    sent = {"all.zip": archive, "loose.txt": backtrace("fresh")}
    no_crash = {
        "<b>.txt": "This is a Java or Kotlin exception, not a native crash.",
        "empty.txt": "The file is empty.",
    }

    page = preview(client, files=files(sent))
    assert fates(page) == no_crash | {
        "new.txt": "1 new crash.",
        "twin.txt": "1 repeat, not counted again.",
        "old.txt": "1 repeat, not counted again.",
        "inner.tar/two.log": "2 new crashes.",
    }
    assert "Saving counts 3 new crashes. 3 more are repeats" in words(page)
    assert words(page).count("the same crash as in new.txt") == 2
    assert "Shares its new issue with a crash in inner.tar/two.log" in words(page)

    summary = client.get(land(client, files=files(sent))).text
    assert Crash.objects.count() == 4
    assert "1 of the crashes was sent before" in words(summary)
    assert "loose.txt APP-2 fresh Repeat" in words(summary)
    receipt = no_crash | {
        "new.txt": "APP-2 fresh",
        "twin.txt": "APP-2 fresh Repeat",
        "old.txt": "APP-1 old Repeat",
        "inner.tar/two.log": "2 crashes in 1 issue",
    }
    assert fates(summary) == receipt

    delete_crash(Crash.objects.get(issue__title="old"))
    detail = client.get(f"/uploads/{Upload.objects.get(name='all.zip').pk}/").text
    assert fates(detail) == receipt | {"old.txt": "What it held has been deleted."}
    assert fates(preview(client, files=files(sent)))["old.txt"] == "1 new crash."


def test_files_that_hold_copies_of_one_tombstone_both_lead_to_it(client):
    text = tombstone("decode")
    sent = {"all.zip": zipped({"tombstone_00": text, "logcat.txt": f"A log:\n{text}"})}
    assert sorted(fates(preview(client, files=files(sent))).values()) == [
        "1 new crash.",
        "1 repeat, not counted again.",
    ]
    receipt = fates(client.get(land(client, files=files(sent))).text)
    assert sorted(receipt.values()) == ["APP-1 decode", "APP-1 decode Repeat"]


def test_equal_files_each_have_a_receipt_and_a_second_drop_adds_nothing(client):
    sent = {"a.txt": backtrace("run"), "b.txt": backtrace("run")}
    first = words(client.get(land(client, files=files(sent))).text)
    assert ("From 2 uploads" in first, first.count("Repeat")) == (True, 1)
    second = words(client.get(land(client, files=files(sent))).text)
    assert ("1 of the crashes was sent before" in second, second.count("Repeat")) == (True, 2)
    assert (Upload.objects.count(), Crash.objects.count()) == (2, 1)


def test_the_preview_says_what_a_repeat_adds_and_what_stays(client, project):
    crash(project, backtrace("run"), os_version="26.4")
    assert "Saving adds" not in preview(client, text=backtrace("run"))
    assert "Saving adds" in preview(client, text=backtrace("run"), device="iPhone16,2")
    page = words(preview(client, text=backtrace("run"), os_version="18.2"))
    assert "they stay" in page
    assert "OS iOS 26.4" in page


def test_the_preview_knows_of_a_copy_that_is_still_waiting(client):
    save(client, text=backtrace("run"))
    assert "is waiting to be read" in preview(client, text=backtrace("run"), app_version="2")


def test_a_long_listing_keeps_every_crash_and_counts_the_rest(client, project, monkeypatch):
    monkeypatch.setattr(listings, "MAX_FILES_WITHOUT_CRASH", 2)
    archive = zipped({f"{n}.txt": "Hello" for n in range(5)} | {"last.txt": backtrace("run")})
    page = client.get(f"/uploads/{upload(project, archive).pk}/").text
    assert list(fates(page)) == ["last.txt", "0.txt", "1.txt"]
    assert "<dt>3 more</dt>" in page


def test_a_file_that_a_newer_reader_understands_gets_its_crash(client, project, monkeypatch):
    monkeypatch.setattr(read_file, "TEXT_READERS", [])
    url = f"/uploads/{upload(project, zipped({'bt.txt': backtrace('run')})).pk}/"
    assert "crash" in fates(client.get(url).text)["bt.txt"]
    monkeypatch.undo()
    Reprocessing(project, dry_run=False).run(lambda _: None)
    assert fates(client.get(url).text) == {"bt.txt": "APP-1 run"}


def test_what_a_bugreport_leaves_out_is_listed(client):
    report = zipped({"main_entry.txt": "x", "FS/tombstones/tombstone_00": tombstone("decode")})
    assert fates(preview(client, files=files({"b.zip": report})))["main_entry.txt"].startswith(
        "Not read."
    )


def test_a_viewer_is_offered_nothing_that_would_be_refused(client, signed_in, viewer, admin):
    summary = land(client, files=files({"a.txt": backtrace("run"), "b.txt": "Hello"}))
    failed = Upload.objects.get(name="b.txt")
    Upload.objects.filter(pk=failed.pk).update(status=Upload.Status.FAILED)

    def controls(user):
        urls = (summary, "/projects/app/uploads/", f"/uploads/{failed.pk}/")
        pages = "".join(signed_in(user).get(url).text for url in urls)
        return set(re.findall(r'/(paste|retry|delete)/"', pages))

    assert (controls(viewer), controls(admin)) == (set(), {"paste", "retry", "delete"})
