import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from crashboard.upstream.owner_rules import KNOWN
from crashboard.upstream.owners import Owner, chain
from crashboard.upstream.reports.content import Report
from crashboard.upstream.reports.links import MAX_URL_BYTES, target
from crashboard.upstream.trackers import Body, Kind, Tracker
from ingest.formats import read
from ingest.grouping import sign
from tests.ingest.grouping.stacks import crash
from tests.support import needs

REPORT = Report(
    crash(
        "a.so`pool::grow_and_copy(int)",
        signal="SIGSEGV",
        os_name="Android",
        os_version="16",
        device="Pixel 9",
    ),
    "a & b #1",
)
TITLE = "SIGSEGV: a & b #1 (Android 16)"


def decode(url):
    return url.partition("?")[0], dict(parse_qsl(urlsplit(url).query))


def link(tracker, report=REPORT, function="pool::grow_and_copy"):
    return target(Owner("Them", "Because.", tracker, "library", function), report)


def test_github():
    found = link(Tracker(Kind.GITHUB, "https://github.com/o/r/issues/"))
    assert decode(found.url) == (
        "https://github.com/o/r/issues/new",
        {"title": TITLE, "body": REPORT.body(Body.MARKDOWN)},
    )
    assert decode(found.search_url) == (
        "https://github.com/o/r/issues",
        {"q": 'is:issue "grow_and_copy"'},
    )
    assert (found.prefilled, found.cut) == (True, False)


def test_a_github_form_is_filled_by_its_field_ids():
    assert decode(link(KNOWN["MediaPipe"].tracker).url)[1] == {
        "template": "16-bug-issue-template.yaml",
        "title": TITLE,
        "other_info": REPORT.body(Body.PLAIN),
        "os": "Android 16",
        "mobile_device": "Pixel 9",
    }
    assert "```" not in REPORT.body(Body.PLAIN)


def test_a_form_without_ids_gets_only_the_title():
    found = link(KNOWN["Flutter"].tracker)
    assert decode(found.url)[1] == {"template": "02_bug.yml", "title": TITLE}
    assert not found.prefilled


def test_gitlab():
    found = link(Tracker(Kind.GITLAB, "https://git.example.com/a/b/c/-/issues"))
    fields = {"issue[title]": TITLE, "issue[description]": REPORT.body(Body.MARKDOWN)}
    assert decode(found.url) == ("https://git.example.com/a/b/c/-/issues/new", fields)
    assert decode(found.search_url)[1] == {"search": "grow_and_copy", "state": "all"}


def test_jira():
    found = link(Tracker(Kind.JIRA, "https://example.com/jira/?pid=7&issuetype=1"))
    fields = {"pid": "7", "issuetype": "1", "summary": TITLE, "description": REPORT.body(Body.WIKI)}
    assert decode(found.url) == (
        "https://example.com/jira/secure/CreateIssueDetails!init.jspa",
        fields,
    )
    assert decode(found.search_url)[1] == {"jql": 'project = 7 AND text ~ "\\"grow_and_copy\\""'}


def test_google():
    fields = {
        "component": "190923",
        "template": "841312",
        "title": TITLE,
        "description": REPORT.body(Body.PLAIN),
        "format": "PLAIN",
    }
    assert decode(link(KNOWN["Android"].tracker).url) == (
        "https://issuetracker.google.com/issues/new",
        fields,
    )


def test_a_plain_link_is_left_as_it_is():
    found = link(Tracker(Kind.LINK, "https://example.com/bugs?a=1"))
    assert (found.url, found.search_url, found.prefilled) == (
        "https://example.com/bugs?a=1",
        None,
        False,
    )


def test_a_short_name_is_searched_for_with_its_class():
    found = link(KNOWN["ncnn"].tracker, function="a::Net::load::{closure}")
    assert decode(found.search_url)[1] == {"q": 'is:issue "Net::load"'}


def test_a_long_report_is_cut_at_a_whole_frame():
    report = Report(crash(*(f"a.so`größe::step_{n}::{'x' * 40}()" for n in range(200))), "title")
    found = link(KNOWN["XNNPACK"].tracker, report)
    body = decode(found.url)[1]["body"]
    shown = re.findall(r"^#\d+ .*", body, re.MULTILINE)
    assert found.cut
    assert MAX_URL_BYTES - 200 < len(found.url.encode()) <= MAX_URL_BYTES
    assert shown == re.findall(r"^#\d+ .*", report.document(), re.MULTILINE)[: len(shown)]
    assert f"... {200 - len(shown)} more frames\n```" in body
    assert "Steps to reproduce" in body


@pytest.mark.parametrize("letter", ["x", "語", "😀"])
def test_no_text_makes_any_link_too_long(letter):
    text = letter * 2_000
    stack = crash(*[f"{text}`{text}"] * 20, message=text, device=text, os_name=text, code=text)
    report = Report(stack, text, devices=[(text[:100], 1)] * 30)
    trackers = [library.tracker for library in KNOWN.values() if library.tracker]
    trackers = [tracker for tracker in trackers if tracker.url]  # Unity's has only a checklist.
    assert {tracker.kind for tracker in trackers} >= {Kind.GITHUB, Kind.GITLAB, Kind.GOOGLE}
    # One of each shape: the one whose link is the longest before any text is added.
    trackers.sort(key=lambda tracker: len(tracker.new_url("", "", {})))
    shapes = {(t.kind, t.body, len(t.extra_fields)): t for t in trackers}
    for tracker in shapes.values():
        url = link(tracker, report, text).url
        assert url.startswith("https://")
        assert len(url.encode()) <= MAX_URL_BYTES


def example(path):
    (found,) = read(needs.corpus(path).read_bytes()).crashes
    report = Report(found, sign(found).title)
    return report, [target(owner, report) for owner in chain(found)]


def test_the_sme_crash():
    report, targets = example("android/logcat-threadtime-in-issue.txt")
    assert [t.name for t in targets] == [
        "Android Emulator",
        "KleidiAI",
        "XNNPACK",
        "ExecuTorch",
        "react-native-executorch",
    ]
    assert [finding.kind for finding in report.findings] == ["illegal_instruction", "cpu_feature"]
    assert decode(targets[0].url)[1]["component"] == "192727"
    for found, field in zip(
        targets, ["description", "issue[description]", "body", "body", "description"], strict=True
    ):
        body = decode(found.url)[1][field]
        assert "kai_get_sme_vector_length_u8" in body
        assert "31c3f9a16a083f05949d1aad20aa02feb9a37796" in body
        assert "/data/app" not in body
        assert len(found.url) <= MAX_URL_BYTES


def test_the_bnns_crash():
    report, (apple,) = example("apple/lldb-bt-unnamed-system-frames.txt")
    assert (apple.name, apple.url, apple.prefilled) == (
        "Apple",
        "https://feedbackassistant.apple.com/",
        False,
    )
    assert any("sysdiagnose" in step for step in apple.checklist)
    assert {finding.kind for finding in report.findings} == {"system_only", "page_boundary"}


def test_the_disassembly_crash():
    _, (litert,) = example("apple/xcode-disassembly-two-functions.txt")
    assert decode(litert.url)[0] == "https://github.com/google-ai-edge/LiteRT/issues/new"
    assert decode(litert.search_url)[1]["q"].endswith(
        'tensorflow/tensorflow "CreateNewTensorWithDifferentType"'
    )
