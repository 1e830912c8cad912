"""Twins in a project, whichever comes first of the two crashes and their stripped builds."""

import pytest

from ingest.models import Match
from tests.support import vendor_library
from tests.support.crashes import add_build, assert_counts_agree, crash, tombstone

CALLERS = ("run_kernel", "schedule", "vendor_run")
#: A digit is the crash in that release, and a letter is its build: "a" for 1, "b" for 2.
ORDERS = ["ab12", "12ab", "12ba", "a12b"]


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vendor")
    return [vendor_library.build(folder, release) for release in (1, 2)]


def send(project, releases, order, function):
    for step in order:
        if step.isdigit():
            frames = releases[int(step) - 1].stack(function, *CALLERS)
            crash(project, tombstone(*frames), app_version=f"{step}.0")
        else:
            add_build(releases["ab".index(step)].stripped)
    assert_counts_agree(project)
    return {issue.number: issue.count for issue in project.issues.live()}


@pytest.mark.parametrize("order", ORDERS)
def test_unique_twins_end_in_the_first_issue(project, releases, order):
    assert send(project, releases, order, "read_tensor") == {1: 2}
    assert list(Match.objects.values_list("state", "basis")) == [("joined", "twins")]


@pytest.mark.parametrize("order", ORDERS[:2])
def test_a_function_with_copies_ends_in_a_suggestion(project, releases, order):
    assert send(project, releases, order, "read_left") == {1: 1, 2: 1}
    found = Match.objects.values_list("state", "basis", "issue__number", "other__number")
    assert list(found) == [("suggested", "twins", 2, 1)]
