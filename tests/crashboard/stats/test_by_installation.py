"""What stands out, when some installations crash far more often than others."""

import pytest

from crashboard.dashboard.presenters import breakdown
from ingest.counts import sketch
from ingest.issues.corrections import correct_crash
from tests.support.installs import crashes_on, phones, with_fixed_salt


@pytest.fixture
def project(project):
    return with_fixed_salt(project)


def standing_out(issue):
    return {excess.value: excess for _, excess in breakdown.for_issue(issue).excesses}


@pytest.mark.parametrize("usual", [phones(24), [None] * 24], ids=["ids", "no ids"])
@pytest.mark.parametrize("also_hit", [0, 6])
def test_a_looping_phone_never_stands_out(project, usual, also_hit):
    crashes_on(project, usual, "usual")
    issue = crashes_on(project, ["stuck"] * 20, "decode", device="odd", os="12")
    if also_hit:
        issue = crashes_on(project, usual[:also_hit], "decode")
    assert standing_out(issue) == {}


def test_a_model_on_which_many_crash_stands_out_by_its_installations(project):
    crashes_on(project, phones(20) * 2, "usual")
    crashes_on(project, [None, "one"], "decode")
    issue = crashes_on(project, phones(8, "odd") * 2, "decode", device="odd")
    excess = standing_out(issue)["google odd"]
    assert (excess.count, excess.total, excess.other_count, excess.other_total) == (8, 10, 0, 20)
    assert breakdown.for_issue(issue).samples.unit == "installations"


def test_a_loop_in_another_issue_makes_nothing_stand_out(project):
    crashes_on(project, phones(20), "usual")
    crashes_on(project, ["stuck"] * 60, "loop", device="odd", os="12")
    assert standing_out(crashes_on(project, [None] * 15, "decode")) == {}


def test_a_phone_counts_once_though_its_tags_differ(project):
    crashes_on(project, phones(20), "usual")
    issue = crashes_on(project, ["stuck"] * 8, "decode", device="odd")
    for number, crash in enumerate(issue.crashes.all()):
        correct_crash(crash, {"tags": {"screen": str(number)}})
    assert standing_out(issue) == {}


def test_a_phone_counts_once_though_it_crashed_on_two_os_versions(project):
    crashes_on(project, phones(20), "usual", os="13")
    crashes_on(project, phones(3), "usual", os="14")
    crashes_on(project, phones(2, "odd"), "decode", os="13")
    issue = crashes_on(project, phones(8, "odd"), "decode", os="15")
    excess = standing_out(issue)["Android 15"]
    assert (excess.count, excess.total, excess.other_count, excess.other_total) == (8, 8, 0, 20)


def test_a_sample_finds_the_model_and_not_the_loop(project, monkeypatch):
    monkeypatch.setattr(sketch, "SIZE", 48)
    crashes_on(project, phones(70), "usual")
    crashes_on(project, ["stuck"] * 30, "decode", device="looping")
    issue = crashes_on(project, phones(55, "odd"), "decode", device="odd")
    assert list(standing_out(issue)) == ["google odd"]
    assert breakdown.for_issue(issue).samples.is_sampled
