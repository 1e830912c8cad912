"""Releases, comparisons, environments and dates in a search."""

import pytest

from crashboard.search.context import SearchError
from crashboard.search.issues import parse_query, search
from crashboard.search.terms import Term
from tests.support.dated_crashes import on_android, on_ios
from tests.support.release_crashes import in_one_of
from tests.support.search import find_issues

pytestmark = pytest.mark.usefixtures("june_20")


def assert_finds(project, expected):
    found = {}
    for query in expected:
        found[query] = " ".join(sorted(issue.title for issue in find_issues(project, query)))
    assert found == expected


def counts(project, query):
    """Return each issue's title and count, sorted by count."""
    results = search(project, parse_query(query))
    issues = list(results.sorted_by("count"))
    counted = results.window.crash_counts([issue.pk for issue in issues])
    return [(issue.title, counted[issue.pk]) for issue in issues]


def test_releases_and_app_versions(project, other_project):
    versions = {"a": "1.9.0", "b": "v2.9", "c": "2.9 (212)", "d": "2.10-RC1", "e": "2.10"}
    for title, version in versions.items():
        on_android(project, title, app_version=version)
    on_android(project, "a", app_version="2.10")
    on_android(project, "none")
    in_one_of(project, ["2.9", "2.10"], "maybe")
    on_android(other_project, "other", app_version="3.0")

    assert_finds(
        project,
        {
            "release:2.9": "b c maybe",
            "release:V2.9": "b c maybe",
            "release:=2.9+7": "b c maybe",
            "release:com.example.app@2.9+7": "b c maybe",
            "release:1.9": "a",
            "release:2": "",
            "release:2.10-rc1": "d",
            "release:v2.1*": "a d e maybe",
            "release:latest": "a e maybe",
            "release:1.9 release:2.10-rc1": "a d",
            "release:>2.9": "a d e maybe",
            'release:">=2.9 (300)"': "a b c d e maybe",
            "release:<=2.9": "a b c maybe",
            "release:>2.9 release:<2.10": "d",
            'release:">2.9 <2.10" release:1.9': "a d",
            "release:>=3": "",
            "-release:2.10": "b c d none",
            "-release:3": "a b c d e maybe none",
            "release:2.10 -release:<2.10": "e",
            "first_release:2.10": "e",
            "first_release:latest": "e",
            "first_release:v2.9": "b c maybe",
            "first_release:>2.9": "d e",
            "first_release:>1.9 first_release:<2.10": "b c d maybe",
            "first_release:3": "",
            "-first_release:3": "a b c d e maybe none",
            "-first_release:>=2": "a none",
            "app_version:2.9": "b",
            "app_version:v2.10": "a e",
            "app_version:2.9*": "b c",
            "app_version:>2.9": "a d e",
            "app_version:<=2.9": "a b c",
            'app_version:">2.9 (200) <2.9.1"': "c",
            # No one crash of "a" is in the range.
            "app_version:>=2 app_version:<2.10": "b c d",
            "-app_version:>=2.0": "maybe none",
        },
    )


@pytest.mark.parametrize("name", ["latest", ">x", 'a "b" c:', "3f2a9c1", "été/1"])
def test_a_release_is_found_by_any_name_and_a_word_is_in_no_range(project, name):
    on_android(project, "word", app_version=name, ago=2)
    on_android(project, "later", app_version="zzz")
    on_android(project, "number", app_version="1.0")
    expected = {str(Term(key, name)): "word" for key in ("release", "first_release", "app_version")}
    expected["release:LATEST"] = "number"
    assert_finds(project, expected | {"release:>=0": "number", "app_version:>=0": "number"})


def test_os_versions_compare_by_the_numbers_given(project):
    on_android(project, "nine", os="9")
    on_android(project, "both", os="13", ago=1)
    on_android(project, "both", os="16")
    on_ios(project, "beta", os="26.4 beta")
    on_ios(project, "patch", os="26.3.1")
    on_ios(project, "none")

    assert_finds(
        project,
        {
            "os_version:<10": "nine",
            "os_version:>=14": "beta both patch",
            'os_version:">=Android 14"': "both",
            'os_version:">=API 34"': "both",
            "os_version:>26.3": "beta",
            "os_version:>=26.4": "beta",
            "os_version:>26": "",
            "os_version:>20 os_version:<=26": "beta patch",
            "os_version:>13 os_version:<16": "",
            "first_on:>=14": "beta patch",
            "-os_version:>=10": "nine none",
        },
    )


def test_environment_is_the_tag(project):
    on_android(project, "live", tags={"environment": "production"})
    on_android(project, "test", tags={"environment": "staging", "model": "production"})
    on_android(project, "none")

    assert_finds(
        project,
        {
            "environment:Production": "live",
            "environment:stag*": "test",
            "environment:production tag:environment:staging": "live test",
            "-environment:staging": "live none",
        },
    )


def test_dates(project):
    for ago in (0, 1, 6, 7):
        on_android(project, f"ago{ago}", ago=ago)
    on_android(project, "around", ago=30)
    on_android(project, "around")

    assert_finds(
        project,
        {
            "since:today": "ago0 around",
            "since:Yesterday until:yesterday": "ago1",
            "since:7d": "ago0 ago1 ago6 around",
            "until:7d": "ago7 around",
            "since:2025-06-13 until:2025-06-14": "ago6 ago7",
            "since:today since:2d": "ago0 ago1 around",
            "since:9999-12-31": "",
            "-since:2d": "ago6 ago7",
            "-until:7d": "ago0 ago1 ago6",
        },
    )


def test_counts_are_of_crashes_in_the_release_on_those_days(project):
    for version, ago in [("2.0", 9), ("2.0", 9), ("2.0", 9), ("2.0", 0), ("2.1", 9)]:
        on_android(project, "old", app_version=version, ago=ago)
    for version in ("2.1", "v2.1", ""):
        on_android(project, "young", app_version=version)

    assert counts(project, "release:2.1") == [("young", 2), ("old", 1)]
    assert counts(project, "release:>=2") == [("old", 5), ("young", 2)]
    assert counts(project, "since:7d") == [("young", 3), ("old", 1)]
    assert counts(project, "release:2.1 since:7d") == [("young", 2)]
    assert counts(project, "release:2.0 until:7d") == [("old", 3)]


def test_a_crash_counts_once_however_many_of_its_candidates_are_asked_for(project):
    in_one_of(project, ["2.0", "2.0.1", "2.0.2"], "unsure", ago=9)
    in_one_of(project, ["2.1", "2.1.1"], "unsure", ago=9)
    in_one_of(project, ["2.0", "2.0.1"], "unsure")
    for version in ("2.0", "2.0", "2.1", "2.1"):
        on_android(project, "sure", app_version=version)

    assert counts(project, "release:2.0.1") == [("unsure", 2)]
    assert counts(project, "release:2.0.*") == [("unsure", 2)]
    assert counts(project, "release:>=2") == [("sure", 4), ("unsure", 3)]
    assert counts(project, "release:>=2 since:7d") == [("sure", 4), ("unsure", 1)]


@pytest.mark.parametrize("text", ["release:", "until:error:", "Bad environment: x", "since:"])
def test_a_selector_or_a_message_with_a_filters_name_is_text(project, text):
    on_android(project, "found", message=f"in {text}")
    on_android(project, "other")
    assert [term.key for term in parse_query(text) if term.key] == []
    assert find_issues(project, text).count() == 1


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("release:>=", ">= needs a version right after it"),
        ("release:> 2.0", "> needs a version right after it"),
        ('release:""', "release: needs a value"),
        ("first_release:>abc1234", "compared by number.*not with “abc1234”"),
        ("app_version:>=2.*", "compared by number"),
        ("os_version:>new", "OS versions are compared by number"),
        ('first_on:">26.4 beta 2"', "OS versions are compared by number"),
        ("since:24h", "since: takes a day such as 2025-06-20.*not “24h”"),
        ("-until:2025-02-30", "until: takes a day"),
        ("since:0d", "since: takes a day"),
        ("until:0001-01-01", "until: takes no day before"),
        ("since:today until:yesterday", "since: is 2025-06-20, which is after until: 2025-06-19"),
    ],
)
def test_a_bad_value_names_the_cause(project, query, cause):
    with pytest.raises(SearchError, match=cause):
        find_issues(project, query)
