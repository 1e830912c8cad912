"""Which of an issue's crashes a release selects."""

import pytest
from django.http import QueryDict
from django.utils.http import urlencode

from crashboard.dashboard import crash_selection
from tests.support.dated_crashes import on_android
from tests.support.release_crashes import in_one_of


def selected(issue, **params):
    return set(crash_selection.of_issue(issue, QueryDict(urlencode(params))).crashes)


def test_a_release_selects_its_spellings_and_the_crashes_that_may_be_its_own(project):
    plain = on_android(project, "mix", app_version="2.1")
    spelled = on_android(project, "mix", app_version="v2.1 (7)")
    maybe = in_one_of(project, ["2.1", "2.1.1"], "mix")
    other = in_one_of(project, ["12.1", "2.1.1"], "mix")
    on_android(project, "mix", app_version="2.10")
    on_android(project, "mix")

    assert selected(plain.issue, release="2.1") == {plain, spelled, maybe}
    assert selected(plain.issue, release="v2.1") == {plain, spelled, maybe}
    assert selected(plain.issue, release="2.1.1") == {maybe, other}
    assert selected(plain.issue, release="2") == set()


@pytest.mark.parametrize("name", ['a "b" \\c', "été/1", "(a|.*", "100%_"])
def test_a_candidate_is_matched_as_text(project, name):
    crash = in_one_of(project, ["1.0", name], "mix")
    in_one_of(project, ["1.0", "a"], "mix")

    assert selected(crash.issue, release=name) == {crash}
