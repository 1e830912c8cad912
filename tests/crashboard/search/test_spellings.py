"""A search takes the spellings that forms take, and lines as reports print them."""

import pytest

from crashboard.search import terms
from crashboard.search.crashes import matching_crashes
from crashboard.search.issues import parse_query
from tests.support.crashes import backtrace, crash, tombstone
from tests.support.search import find_issues

NAMED = "00000000000797a8  /data/app/x/lib/arm64/libmix.so (media::mix(int, char)+160)"
UNNAMED = "0000000000001234  /data/app/x/lib/arm64/libbare.so"


def test_each_spelling_finds_its_issue_and_crash(project):
    android = crash(project, tombstone(NAMED, UNNAMED, os="14"))
    apple = crash(project, backtrace("ink::draw(int)", module="My App"), os_version="26.5 beta 4")
    crash(project, backtrace("ink::drawn(int)", module="My App"), os_version="18.1")
    android.issue.filings.create(reference="https://github.com/google/XNNPACK/issues/812")
    android.issue.filings.create(reference="https://www.example.com/crash-on-start/")
    apple.issue.filings.create(reference="FB1234567")
    expected = {
        'os_version:"API 34"': android,
        "os_version:14.0": android,
        'first_on:"android 14.0"': android,
        "os_version:26.5b4": apple,
        'os_version:"26.5 RC"': apple,
        "os:ipados os_version:26.5.0": apple,
        "arch:arm64-v8a": android,
        "arch:aarch64": android,
        f"#00 pc {NAMED} (BuildId: 181c3cc0)": android,
        f"  #01 pc {UNNAMED} is:open": android,
        "* frame #0: 0x0000000102bf0774 My App`ink::draw(int) + 60": apple,
        "frame #3: 0x0000000102bf0774 My App`ink::draw(size=1) at pen.cpp:3:9 [opt]": apple,
        "3   My App   0x0000000102268e70 ink::draw(int) + 128 (pen.cpp:16)": apple,
        "github.com/google/XNNPACK/issues/812": android,
        "upstream:example.com/crash-on-start": android,
        "FB 1234567": apple,
        "is:open upstream:fb 1234567": apple,
        '"FB 1234567"': apple,
    }
    for query, stored in expected.items():
        assert list(find_issues(project, query)) == [stored.issue], query
        assert list(find_issues(project, terms.join(parse_query(query)))) == [stored.issue], query
        where, _ = matching_crashes(stored.issue, parse_query(query))
        assert list(stored.issue.crashes.filter(where)) == [stored], query


@pytest.mark.parametrize(
    "query", ['os_version:"API 35"', "os_version:14.1", 'os_version:"iOS 14.0"', "arch:armeabi-v7a"]
)
def test_another_fact_is_not_taken_for_a_spelling(project, query):
    crash(project, tombstone("mix", os="14"))
    assert list(find_issues(project, query)) == []
