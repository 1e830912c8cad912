"""What a brief says about stored issues."""

import re
from unittest import mock

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings

from crashboard.brief import brief_of
from crashboard.brief.document import MAX_BYTES
from crashboard.upstream.issue_report import build_issue_report
from crashboard.upstream.models import Filing
from ingest import formats
from ingest.issues import merging, triage
from ingest.models import Crash, Issue, Upload
from tests.ingest.formats.samples import ANR
from tests.support import markdown, sentry_events
from tests.support.crashes import crash, tombstone, upload
from tests.support.markdown import hostile_text
from tests.support.suggested import join

USE_AFTER_FREE = """\
==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000030 at pc 0x1 bp 0x2 sp 0x3
READ of size 4 at 0x602000000030 thread T0
    #0 0x5510 in Pen::draw() /home/ada/ink/src/pen.cc:12:3
    #1 0x5520 in main /home/ada/ink/src/main.cc:30:5

0x602000000030 is located 0 bytes inside of 16-byte region [0x602000000030,0x602000000040)
freed by thread T1 (Diary sync) here:
    #0 0x4410 in operator delete(void*) (/usr/lib/libasan.so+0x4410)
    #1 0x5530 in Page::close() /home/ada/ink/src/page.cc:40:3

previously allocated by thread T0 here:
    #0 0x4420 in operator new(unsigned long) (/usr/lib/libasan.so+0x4420)
    #1 0x5540 in Page::open() /home/ada/ink/src/page.cc:20:9

SUMMARY: AddressSanitizer: heap-use-after-free /home/ada/ink/src/pen.cc:12:3 in Pen::draw()
"""


def brief(stored):
    return brief_of(Issue.objects.get(pk=stored.issue_id))


def sections(stored):
    return markdown.sections(brief(stored))


def java_event(*frames, value=None, log=(), **fields):
    event = sentry_events.java(*frames or ["com.shop.Cart.save:12"], value=value)
    crumbs = [{"message": text, "timestamp": "2026-06-15T09:59:58.250Z"} for text in log]
    return sentry_events.bare(event | {"breadcrumbs": {"values": crumbs}} | fields)


def test_a_plain_crash(project, settings):
    stored = crash(project, tombstone("Pen::draw(int)", "play"), app_version="2.1")
    text = brief(stored)
    assert text.startswith(
        f"# `APP-1 Pen::draw`\n\n<{settings.CRASHBOARD_URL}/issues/{stored.issue_id}/>"
    )
    found = markdown.sections(text)
    assert list(found) == [
        "Issue",
        "Crash",
        "Findings",
        "Crashed thread",
        "Releases",
        "Owner and upstream state",
    ]
    assert {"Status: open", "Seen: 1 crash", "First release: 2.1"} <= set(found["Issue"])
    assert {"Fault: SIGSEGV (SEGV_MAPERR) at 0x8", "OS: Android 15 (AP4A.250105.002)"} <= set(
        found["Crash"]
    )
    assert found["Findings"][0] == "Certain: A null pointer was dereferenced, at offset 0x8."
    assert found["Crashed thread"] == [
        "* #0 Pen::draw + 8 [libapp.so]",
        "  #1 play + 8 [libapp.so]",
    ]
    assert found["Releases"] == ["2.1: 1 crash"]


def test_what_people_decided(project, member):
    stored = crash(project, tombstone("draw"), app_version="2.0")
    triage.set_status(stored.issue, "resolved", member, resolved_in="2.1")
    triage.assign(stored.issue, member, member)
    triage.comment(stored.issue, "Only after\nrotating", member)
    fix = {"state": "fixed", "fixed_in_os": "Android", "fixed_in_version": "14"}
    Filing.objects.create(issue=stored.issue, reference="FB1234567", workaround="Wait", **fix)
    found = sections(stored)
    assert found["Issue"][:2] == ["Status: resolved, fixed in 2.1", "Assignee: member"]
    assert found["Owner and upstream state"][1:] == [
        "Filed: FB1234567 (fixed, fix in Android 14)",
        "  Yet it crashes on Android 15 (1)",
        "  Workaround: Wait",
    ]
    first, second = found["Comments, newest first"]
    assert (first.endswith(" member: Only after"), second) == (True, "  rotating")

    crash(project, tombstone("draw", at=None), app_version="2.1")
    status, regressed, *_ = sections(stored)["Issue"]
    assert (status, regressed.partition(":")[0]) == ("Status: open", "Regressed")


def test_variants_joins_and_a_release_without_the_crash(project, no_joining):
    crash(project, tombstone("unrelated"), app_version="3.0")
    first = crash(project, tombstone("draw"), app_version="2.0")
    renamed = crash(project, tombstone("paint"), app_version="2.1")
    join(renamed, first)
    found = sections(first)
    assert found["Variants"] == [
        f"1 crash: draw+8, in 2.0 (crash {first.pk})",
        "1 crash: paint+8, in 2.1 (the stack above)",
    ]
    assert found["Joined as the same bug"] == ["APP-3 paint", "  They look alike."]
    assert found["Releases"][0].startswith("3.0: no crash so far")


def test_what_stands_out_names_the_device(project, no_joining):
    def without_device(function):
        return re.sub("Build fingerprint.*\n", "", tombstone(function))

    upload(project, "".join(without_device("other") for _ in range(25)), device="iPhone16,1")
    some = upload(project, "".join(without_device("draw") for _ in range(10)), device="iPhone18,1")
    found = sections(some.all_crashes()[0])
    assert found["What stands out"] == [
        "Device iPhone 17 Pro (iPhone18,1): 100% of its crashes (10 of 10), against 0% of the project's others"
    ]
    assert "Device: iPhone 17 Pro (iPhone18,1)" in found["Crash"]


def test_a_use_after_free_has_the_stacks_of_its_memory(project):
    freed, _, closed, allocated, _, opened = sections(crash(project, USE_AFTER_FREE))[
        "Allocation stacks"
    ]
    assert (freed, allocated) == (
        "Freed by thread T1 (Diary sync):",
        "Previously allocated by thread T0:",
    )
    assert closed.startswith("  #1 Page::close at ~/ink/src/page.cc:40")
    assert "Page::open" in opened


def test_the_upload_is_parsed_once_for_the_stacks_and_the_log(project):
    lines = ["Opening the diary", *USE_AFTER_FREE.splitlines()]
    stored = crash(project, "".join(f"06-15 10:00:00.000 7 7 I app: {line}\n" for line in lines))
    with mock.patch.object(formats, "read", wraps=formats.read) as read:
        text = brief(stored)
    assert "Page::close" in text
    assert "Opening the diary" in text
    assert read.call_count == 1


def test_upstream_gets_those_stacks_without_folders_or_thread_names(project, admin_client):
    stored = crash(project, USE_AFTER_FREE)
    copied = admin_client.get(f"/issues/{stored.issue_id}/").context["markdown"]
    for report in (build_issue_report(stored.issue).report, copied):
        freed, _, closed, *_ = markdown.sections(report)["Allocation stacks"]
        assert freed == "freed by thread T1:"
        assert "Page::close (page.cc:40" in closed
        assert "Diary" not in report
        assert "ink/src" not in report


def test_a_page_does_not_wait_for_a_large_upload(project, admin_client):
    stored = crash(project, USE_AFTER_FREE)
    Upload.objects.update(size=10**7)
    assert "Page::close" not in admin_client.get(f"/issues/{stored.issue_id}/").text
    assert "Page::close" in admin_client.get(f"/issues/{stored.issue_id}/upstream/").text


def test_a_hang_has_the_thread_that_holds_its_lock(project):
    found = sections(crash(project, ANR))
    assert "Store.load at Store.kt:31" in found["Blocked thread"][0]
    holders = found["Threads that hold the lock"]
    assert [line for line in holders if line.endswith(":")] == ["Saver (4123):"]


def test_a_memory_kill_has_no_stack_and_says_why(project):
    text = brief(crash(project, sentry_events.bare(sentry_events.watchdog())))
    assert "so there is no stack" in text
    assert "Thread" not in markdown.sections(text)


def test_javascript_says_that_its_lines_are_the_bundles(project):
    text = brief(crash(project, sentry_events.bare(sentry_events.script("addItem", "onPress"))))
    assert "#0 addItem at app:///index.android.bundle:1" in text
    assert "Source maps are not applied" in text


def test_retention_leaves_the_stack_and_says_what_went(project):
    stored = crash(project, java_event(log=["opened"]))
    assert sections(stored)["End of the log"] == ["\N{MINUS SIGN}2.0 s opened"]
    Upload.objects.all().delete()
    assert "has been pruned" in sections(stored)["End of the log"][0]
    Crash.objects.all().delete()
    assert "have been pruned" in brief(stored)
    assert sections(stored)["Throwing thread"] == ["* #0 com.shop.Cart.save at line 12"]


def test_secrets_are_masked_and_paths_stay(project):
    key = ["-----BEGIN PRIVATE KEY-----", "MIIzqzq/AAAA", "-----END PRIVATE KEY-----"]
    log = ["GET https://api.example/zqzq", "Authorization: Bearer zqzq", *key, "reading"]
    value = "cannot open /Users/zqzq/shop/cart.db for zqzq@example.com, password=zqzq"
    stored = crash(project, java_event(value=value, log=log, tags={"api_key": "zqzq"}))
    triage.comment(stored.issue, "Try token=zqzq", None)
    text = brief(stored)
    assert "zqzq" not in text
    assert "cannot open ~/shop/cart.db for <email>" in text
    assert markdown.sections(text)["End of the log"][-1].endswith(" reading")


def test_recursion_is_folded_and_its_caller_stays(project):
    stack = sections(crash(project, tombstone(*["parse"] * 200, "load")))["Crashed thread"]
    assert stack[1:] == [
        "  #1 to #199: 199 frames that repeat the call above",
        "  #200 load + 8 [libapp.so]",
    ]


def test_every_section_of_a_huge_crash_keeps_its_most_useful_lines(project):
    frames = [f"com.shop.Step{n}.{'run' * 1000}:{n + 1}" for n in range(200)]
    log = [f"{n} {'語' * 500}" for n in range(100)]
    tags = {f"tag{n}": "語" * 60 for n in range(20)}
    stored = crash(project, java_event(*frames, value="語" * 5000, log=log, tags=tags))
    triage.comment(stored.issue, "語" * 5000, None)
    text = brief(stored)
    assert len(text.encode()) <= MAX_BYTES
    found = markdown.sections(text)
    assert found["Throwing thread"][0].endswith("[…] at line 1")
    assert found["Throwing thread"][-1].endswith("lines cut to fit]")
    assert " 99 語" in found["End of the log"][-1]
    assert "Architecture: arm64" in found["Crash"]
    assert "Status: open" in found["Issue"]


def test_queries_do_not_grow_with_variants_releases_or_comments(project, no_joining):
    kept = crash(project, tombstone("draw"), app_version="1.0")

    def queries_after_adding(numbers):
        added = [crash(project, tombstone(f"step{n}"), app_version=f"1.{n}").issue for n in numbers]
        merging.merge(kept.issue, added, None)
        for number in numbers:
            triage.comment(kept.issue, f"Try {number}", None)
        with CaptureQueriesContext(connection) as queries:
            assert sections(kept)["Variants"][-1] == f"[… and {numbers[-1] - 4} more]"
        return len(queries)

    assert queries_after_adding(range(1, 7)) == queries_after_adding(range(7, 15))
    assert sections(kept)["Releases"][-1] == "[… and 5 more]"


@settings(
    deadline=None, max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(text=hostile_text)
def test_nothing_of_a_crash_is_outside_code(project, text):
    text = f"zq{text}zq".encode(errors="replace").decode()
    contexts = {"device": {"model": text}, "os": {"name": text, "version": text}}
    fields = {"release": text, "tags": {text: text}, "contexts": contexts}
    stored = crash(
        project, java_event(f"{text.replace(':', '')}.run:1", value=text, log=[text], **fields)
    )
    triage.comment(stored.issue, text.replace("\0", ""), None)
    document = brief(stored)
    assert "zq" in document
    assert len(document.encode()) <= MAX_BYTES
    outside = markdown.outside_code(document)
    assert not any("zq" in content.lower() for _, content in outside)
    kinds = [kind for kind, _ in outside]
    assert kinds.count("link_open") == 1
    assert not {"html_block", "html_inline", "image"} & set(kinds)


@pytest.mark.parametrize("accept", ["*/*", "text/markdown", "application/json", "text/html"])
def test_the_api_answers_markdown_and_json_errors_to_any_accept_header(project, with_token, accept):
    stored, client = crash(project, tombstone("draw")), with_token("read")
    response = client.get(f"/api/v1/issues/{stored.issue_id}/brief/", headers={"Accept": accept})
    assert response["Content-Type"] == "text/markdown; charset=utf-8"
    assert response.text == brief(stored)
    missing = client.get("/api/v1/issues/999999/brief/", headers={"Accept": accept})
    assert (missing.status_code, list(missing.json())) == (404, ["detail"])


@pytest.mark.parametrize(("root", "bad_id"), [("/api/v1", 400), ("", 404)])
def test_choosing_the_crash(project, no_joining, with_token, admin_client, root, bad_id):
    client = with_token("read") if root else admin_client
    latest = crash(project, tombstone("draw", at="2026-06-16 10:00:00+0000"))
    merged, foreign = crash(project, tombstone("paint")), crash(project, tombstone("other"))
    merging.merge(latest.issue, [merged.issue], None)
    url = f"{root}/issues/{merged.issue_id}/brief/"
    assert client.get(url).text == brief(latest)
    assert "* #0 draw" in client.get(url).text
    assert "* #0 paint" in client.get(url, {"crash": merged.pk}).text
    assert client.get(url, {"crash": foreign.pk}).status_code == 404
    assert client.get(url, {"crash": 10**30}).status_code == 404
    assert client.get(url, {"crash": "latest"}).status_code == bad_id
