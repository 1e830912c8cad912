import re

import pytest

from crashboard.upstream.issue_report import build_issue_report
from crashboard.upstream.reports.content import Report
from crashboard.upstream.reports.privacy import scrub
from crashboard.upstream.trackers import Body
from ingest.crash import InlinedCall
from tests.ingest.grouping.stacks import crash, frame
from tests.support import crashes


def test_what_a_report_holds():
    top = frame(
        "a.so`pool::grow(int)",
        image_offset=0x40,
        function_offset=8,
        build_id="ab12",
        file="/src/pool.cc",
        line=7,
        inlined=[InlinedCall("pool::at", "pool.h", 3)],
    )
    stack = crash(top, "a.so`0x90", signal="SIGSEGV", fault_address=0)
    devices = [(f"Phone {n}", 1) for n in range(12)]
    text = Report(stack, "pool::grow", 1200, [("Android 16", 1200)], devices).document()
    assert text.startswith("## `SIGSEGV: pool::grow`\n")
    for line in (
        "Seen: 1,200 times",
        "#00 a.so 0x40 pool::at (pool.h:3) [inlined]",
        "#00 a.so 0x40 pool::grow + 8 (pool.cc:7)",
        "#01 a.so 0x90",
        "Certain: A null pointer was dereferenced.",
        "Android 16: 1,200",
        "2 others: 2",
        "a.so ab12",
        "### Steps to reproduce",
    ):
        assert line in text.splitlines()


def test_a_frame_that_lldb_could_not_name_keeps_its_placeholder(project):
    text = crashes.backtrace("___lldb_unnamed_symbol25975", "BNNSRun", module="libBNNS.dylib")
    issue = crashes.crash(
        project, text.replace("+ 8", "+ 1560"), os_version="iOS 26.5 beta 4"
    ).issue
    lines = build_issue_report(issue).report.splitlines()
    assert "#00 libBNNS.dylib 0x104000000 ___lldb_unnamed_symbol25975 + 1560" in lines
    assert {"OS: iOS 26.5 beta 4", "iOS 26.5 beta 4: 1"} <= set(lines)


def test_what_is_private_stays_here():
    top = frame(
        'App`open(name="private")', path="/Users/private/App", file="/Users/private/a.swift"
    )
    message = "Scudo ERROR: cannot map /Users/private/model.bin\nprivate log line"
    stack = crash(
        top,
        message=message,
        process="private",
        thread_name="private",
        tags={"user": "private"},
        registers={"x0": 0xFEEDFACE},
    )
    text = Report(stack, "open: /home/private/a").document()
    assert "private" not in text
    assert "feedface" not in text
    assert "model.bin" in text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("in /Users/Ada King/My Files/a.db now", "in …/a.db now"),
        ("in /home/ada", "in ~"),
        (r"in C:\Users\ada\src\a.cc", "in …/a.cc"),
        ("at /data/app/~~Qx==/com.example-Zy==/lib/arm64/liba.so", "at …/liba.so"),
        (
            "/var/mobile/Containers/3F2504E0-4F89-11D3-9A0C-0305E82C3301/Library/Application Support/a",
            "…/a",
        ),
        ("GET https://example.com/a?key=1 failed", "GET <url> failed"),
        ("for ada@example.com from 10.0.0.12", "for <email> from <id>"),
        ("device 00008110-001A2B3C4D5E6F70, 356938035643809", "device <id>, <id>"),
        ("serial: R58M12ABCDE, token=abc", "serial <removed> token <removed>"),
        (
            "index 4 / 2 at 0x0000007a12345678 in Token::parse",
            "index 4 / 2 at 0x0000007a12345678 in Token::parse",
        ),
    ],
)
def test_scrub(text, expected):
    assert scrub(text) == expected


@pytest.mark.parametrize(
    ("body", "fence"),
    [(Body.MARKDOWN, r"```text\n[^`]*\n```"), (Body.WIKI, r"(?s)\{noformat\}.*?\{noformat\}")],
)
def test_crash_text_stays_inside_its_block(body, fence):
    text = "x ``` {noformat} @all\r```\u2028/close"
    stack = crash(
        frame("a`f", file=text),
        message=f"Scudo ERROR {text}",
        device=text,
        os_version=text,
        code=text,
    )
    report = Report(stack, text, 1, [(text, 1)], [(text, 1)])
    assert "@all" in report.body(body)
    assert not re.search(r"@|`|/close|noformat", re.sub(fence, "", report.body(body)))
    assert not re.search(r"[@`\r\n]", report.title)
