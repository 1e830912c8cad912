import pytest

from ingest.versions import at_or_after, is_comparable, is_plain, normalise, release_of, version_key

SPELLINGS = ["2.4", "v2.4", "V2.4.0", "version 2.4", "Version: 2.4", "ver. 2.4", "2,4", "V 2,4,0"]


@pytest.mark.parametrize("spelling", [*SPELLINGS, "com.example.app@2.4"])
def test_spellings_of_one_version_compare_alike(spelling):
    others = ["2.1", "2.3.9", "2.4 beta", "2.4.0", "2.10", "3"]
    assert [other for other in others if at_or_after(other, spelling)] == ["2.4.0", "2.10", "3"]
    assert at_or_after(spelling, "2.4")
    assert not at_or_after(spelling, "2.4.1")


def test_previews_sort_by_stage_and_then_by_number():
    ordered = ["2.4-dev9", "2.4a7", "2.4 beta", "2.4 beta 2", "2.4b10", "2.4-RC1", "2.4"]
    assert sorted(set(ordered), key=version_key) == ordered


@pytest.mark.parametrize("word", ["next release", "version", "Vanilla", "3f2a9c1", "9" * 39 + "e"])
def test_words_and_commit_hashes_only_equal_themselves(word):
    assert not is_comparable(word)
    assert normalise(word) == word
    assert at_or_after(word, word)
    assert not at_or_after("99", word)
    assert not at_or_after(word, "1")


@pytest.mark.parametrize(
    "version",
    [*SPELLINGS, "20261230", "2026-12-30", "2.4 beta 2", "2.4b3", "2.4.0-rc.1+77", "2.4 (212)"],
)
def test_one_version_number_is_plain(version):
    assert is_plain(version)


@pytest.mark.parametrize(
    "text", ["", "2.4 or 2.5", "2.4-2.5", "2, 4", "2,4.1", "2.x", "2.4+", "2 weeks", "2..4", "٢.٤"]
)
def test_other_text_is_not(text):
    assert not is_plain(text)


@pytest.mark.parametrize(
    ("release", "versions"),
    [
        (
            "2.4",
            ["2.4", " v2.4 ", "Version 2,4", "2.4 (212)", "v2.4(212)", "2.4+212", "2.4 build 7"],
        ),
        ("2.4.0-rc.1", ["2.4.0-rc.1", "v2.4.0-rc.1+77"]),
        ("2.4 beta 2", ["2.4 beta 2", "2.4 beta 2 (212)"]),
        ("3f2a9c1", ["3f2a9c1"]),
        ("vanilla", ["vanilla"]),
        ("(212)", ["(212)"]),
        ("", ["", " "]),
    ],
)
def test_a_release_is_a_version_without_its_label_and_build_number(release, versions):
    assert {release_of(version) for version in versions} == {release}
