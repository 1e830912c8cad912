"""What a digest says of signatures that join an issue."""

import pytest

from ingest.issues import merging, triage
from tests.support import crashy
from tests.support.alike import alike, home_of, in_crashy, loosely_alike
from tests.support.crashes import add_build, crash

pytestmark = pytest.mark.usefixtures("subscription")


def test_a_joined_signature_is_announced_only_once_it_leaves(project, next_round):
    crash(project, alike(0))
    next_round()
    joined = home_of(project, alike(1))
    assert next_round() == []

    merging.unmerge(joined, None)
    (mail,) = next_round()
    assert "1 new signature" in mail.subject
    assert mail.titles == [joined.title]
    assert next_round() == []


def test_it_is_announced_when_symbols_show_another_bug(project, next_round):
    crash(project, in_crashy())
    crash(project, in_crashy(function=1))
    next_round()
    add_build(crashy.UNSTRIPPED)
    (mail,) = next_round()
    assert mail.titles == ["crashy::run_kernel"]


def test_a_failed_fix_is_a_regression_and_not_new(project, next_round):
    triage.set_status(home_of(project, alike(0)), "resolved", None)
    next_round()
    crash(project, alike(1, at=None))
    (mail,) = next_round()
    assert "1 regression" in mail.subject
    assert "new" not in mail.subject


def test_a_stack_that_is_only_loosely_like_an_ignored_issue_is_announced(project, next_round):
    triage.set_status(home_of(project, loosely_alike(0)), "ignored", None)
    new = home_of(project, loosely_alike(1))
    (mail,) = next_round()
    assert mail.titles == [new.title]
