"""Minidumps on the pages: pasted, walked, and withheld from all but admins."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ingest.models import Crash
from tests.support import envelopes
from tests.support.archives import zipped
from tests.support.crashes import add_build, tombstone, upload
from tests.support.minidumps import SEGV_STACK, true_dump
from tests.support.pasting import land, preview

HOLDERS = {
    "alone": envelopes.DUMP,
    "in a zip": zipped({"tombstone_00": tombstone("decode"), "notes.txt": envelopes.DUMP}),
    "after a page of text": envelopes.envelope(
        envelopes.crash(extra={"text": "PREVIEWED " * 500}), envelopes.dump()
    ),
}


def dump_file():
    return SimpleUploadedFile("crash.dmp", true_dump().data)


@pytest.mark.parametrize("data", HOLDERS.values(), ids=HOLDERS)
def test_only_an_admin_gets_the_bytes_and_others_are_told_why(
    project, member, admin, signed_in, data
):
    page = f"/uploads/{upload(project, data).pk}/"

    seen, refusal = signed_in(member).get(page).text, signed_in(member).get(f"{page}original/")
    assert "Only an admin may download it" in seen
    assert "PREVIEWED" not in seen
    assert f"{page}original/" not in seen
    assert refusal.status_code == 403
    assert "memory and environment" in refusal.text

    assert f"{page}original/" in signed_in(admin).get(page).text
    assert signed_in(admin).get(f"{page}original/").getvalue() == data


def test_an_admin_gets_a_file_that_a_debugger_opens(project, admin, member, signed_in):
    wrapped = f"/uploads/{upload(project, HOLDERS['after a page of text']).pk}/"
    bare = f"/uploads/{upload(project, envelopes.DUMP).pk}/"
    client = signed_in(admin)
    for route in (f"{wrapped}minidump/", f"{bare}original/"):
        download = client.get(route)
        assert download["Content-Disposition"].endswith('.dmp"')
        assert download.getvalue() == envelopes.DUMP
    assert "Download minidump" in client.get(wrapped).text
    assert "Download minidump" not in client.get(bare).text + signed_in(member).get(wrapped).text
    assert client.get(f"{bare}minidump/").status_code == 404


def test_a_pasted_dump_is_previewed_and_saved_with_its_walked_stack(project, member, signed_in):
    client = signed_in(member)
    for build in true_dump().builds.own:
        add_build(build)

    previewed = preview(client, files=dump_file())
    saved = client.get(land(client, files=dump_file())).text
    for page in (previewed, saved):
        assert all(function in page for function in SEGV_STACK)
        assert "By the unwind data of the frame above" in page
    threads = client.get(f"/crashes/{Crash.objects.get().pk}/threads/").text
    assert "<dt>x19</dt>" in threads


def test_scanned_frames_are_marked_and_explained(project, viewer, signed_in, with_token):
    dump = true_dump("x86_64", "abort")  # Without libc's build, only a scan leads out of it.
    for build in dump.builds.own:
        add_build(build)
    stored = upload(project, dump.data).all_crashes().get()
    frames = with_token("read").get(f"/api/v1/crashes/{stored.pk}/").json()["frames"]
    scanned = [frame for frame in frames if frame["trust"] == "scan"]
    assert frames[0]["trust"] == "context"
    assert scanned

    page = signed_in(viewer).get(f"/crashes/{stored.pk}/").text
    assert page.count(">scanned</span>") == len(scanned)
    assert page.count("frame is a guess") == 1
