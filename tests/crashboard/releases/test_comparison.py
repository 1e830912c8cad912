import itertools
from datetime import date, timedelta
from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from crashboard.releases import shifts
from crashboard.releases.comparison import compare_issues
from ingest.facts import Facts
from ingest.issues import merging, triage
from ingest.models import Issue, IssueRelease, IssueReleaseDay
from tests.support.bulk_crashes import add_crashes
from tests.support.dated_crashes import on_android
from tests.support.installs import phones
from tests.support.rollouts import poisson
from tests.support.sessions import add_sessions

DAY = date(2026, 6, 15)
EARLIER = DAY - timedelta(30)
GROUPS = ("new", "regressed", "worse", "better", "gone")
IOS = ("iOS", "26.4")


@pytest.fixture
def add(project):
    """Give an issue its crashes in 2.0 and in 2.1: numbers, or lists of installations."""

    def add(function, before, after, day=DAY, **where):
        for version, installs in (("2.0", before), ("2.1", after)):
            if installs:
                issue = add_crashes(project, function, version, day, installs, **where)
        return issue

    return add


def use(project, before=10_000, after=10_000, day=DAY, **where):
    for version, sessions in (("2.0", before), ("2.1", after)):
        if sessions:
            add_sessions(project, version, day, sessions, **where)


def claims(project, version="2.1", against="2.0"):
    comparison = compare_issues(project, version, against)
    groups = {name: getattr(comparison, name).changes for name in GROUPS}
    return {name: [each.issue.title for each in group] for name, group in groups.items() if group}


def test_each_issue_is_in_its_group(project, add):
    use(project)
    add("steady", 50, 55)
    add("fresh", 0, 1)
    add("rising", phones(10), phones(60, "new") * 2)
    add("falling", 80, 10)
    add("fixed", 30, 0)
    add("rare", 3, 0)
    assert claims(project) == {
        "new": ["fresh"],
        "worse": ["rising"],
        "better": ["falling"],
        "gone": ["fixed"],
    }
    comparison = compare_issues(project, "2.1", "2.0")
    [rising], [falling] = comparison.worse.changes, comparison.better.changes
    assert (rising.crashes, rising.installs, rising.ratio) == (120, 60, 6)
    assert (rising.against_crashes, rising.against_installs) == (10, 10)
    assert (falling.crashes, falling.installs, falling.ratio) == (10, None, 0.125)
    assert not comparison.by_share


def test_a_larger_release_is_not_worse_and_a_younger_one_has_fixed_nothing(project, add):
    use(project, 1_000, 50_000)
    add("steady", 10, 500)
    add("unseen", 0, 60)
    assert claims(project) == {"new": ["unseen"]}
    assert claims(project, "2.0", "2.1") == {}


def test_without_sessions_shares_are_compared(project, add):
    add("steady", 100, 400)
    add("other", 100, 400)
    add("rising", 2, 150)
    add("fixed", 20, 0)
    add("loop", 2, ["looping"] * 900)
    assert claims(project) == {"worse": ["rising"], "gone": ["fixed"]}
    assert compare_issues(project, "2.1", "2.0").by_share


@pytest.mark.parametrize("known_from", ["1.9", ("1.9", "2.1"), ""])
def test_an_issue_that_is_known_from_before_is_not_new(project, add, known_from):
    add("steady", 5, 5)
    add_crashes(project, "old", known_from, DAY if known_from == "1.9" else EARLIER, 1)
    add("old", 0, 1)
    assert claims(project) == {}


def test_an_old_issue_that_returns_in_force_is_worse(project, add):
    use(project)
    add_crashes(project, "old", "1.9", EARLIER, 1)
    add("old", 0, 40)
    [change] = compare_issues(project, "2.1", "2.0").worse.changes
    assert (change.crashes, change.against_crashes, change.ratio) == (40, 0, None)


def test_a_first_release_has_only_new_issues(project, add):
    add("first", 50, 0)
    assert claims(project, "2.0", None) == claims(project, "2.0", "2.0") == {"new": ["first"]}
    assert claims(project, "9.9", "2.0") == {}


def test_a_regression_is_listed_once_under_the_release_that_brought_it(project, add):
    use(project)
    issue = add("back", 2, 0)
    triage.set_status(issue, "resolved", None, resolved_in="2.1")
    on_android(project, "back", ago=-1, app_version="2.1 (77)")
    add("back", 0, 60)
    add_crashes(project, "back", "2.2", DAY, 1)
    assert claims(project) == {"regressed": ["back"]}
    assert "regressed" not in claims(project, "2.2", "2.1")

    survivor = merging.merge(add("other", 1, 0), [Issue.objects.get(pk=issue.pk)], None)
    [change] = compare_issues(project, "2.1", "2.0").regressed.changes
    assert change.issue == survivor


@pytest.mark.parametrize("candidates", [("2.1", "2.1.1"), ("2.0.9", "2.1", "2.1.1", "2.10")])
def test_an_ambiguous_regression_counts_once_a_certain_crash_follows(project, add, candidates):
    issue = add("back", 2, 0)
    issue.activities.create(kind="regressed", text=Facts(candidates=candidates).app_version_label)
    add_crashes(project, "back", candidates, DAY, 1)
    assert claims(project) == {}
    add("back", 0, 1)
    assert claims(project) == {"regressed": ["back"]}
    add_crashes(project, "back", "3.0", DAY, 1)
    assert claims(project, "3.0", "2.1") == {}


def test_uncertain_crashes_create_no_claim(project, add):
    use(project)
    add_crashes(project, "maybe_new", ("2.1", "2.1.1"), DAY, 50)
    add("maybe_fixed", 40, 0)
    add_crashes(project, "maybe_fixed", ("2.1", "2.1.1"), DAY, 40)
    add("maybe_worse", 2, 50)
    add_crashes(project, "maybe_worse", ("2.0", "2.0.1"), DAY, 50)
    add_crashes(project, "maybe_was_there", ("2.0", "2.0.1"), DAY, 50)
    assert claims(project) == {}


def test_an_issue_that_may_still_crash_is_not_gone(project, add):
    use(project)
    add("falling", 80, 0)
    add_crashes(project, "falling", ("2.1", "2.1.1"), DAY, 1)
    assert claims(project) == {"better": ["falling"]}


def test_loops_create_no_claim(project, add):
    for number in range(14):
        day = DAY + timedelta(number)
        use(project, day=day)
        add("begins", number == 0 and 1, ["daily"] * 20, day)
        add("ends", ["daily"] * 20, 0, day)
        add("nameless", 1, 90 if number == 5 else 1, day)
    assert claims(project) == {}


def test_installations_rank_before_crashes_and_lists_are_cut(project, add):
    add("loop", 0, ["looping"] * 300)
    add("wide", 0, phones(60))
    add("nameless", 0, 20)
    assert claims(project)["new"] == ["wide", "nameless", "loop"]
    group = compare_issues(project, "2.1", "2.0", limit=2).new
    assert (len(group.changes), group.total, group.is_complete) == (2, 3, True)


def test_a_total_says_when_not_every_suspect_was_tested(project, add, monkeypatch):
    monkeypatch.setattr(shifts, "MAX_SUSPECTS", 1)
    use(project)
    add("large", 80, 0)
    add("small", 40, 0)
    group = compare_issues(project, "2.1", "2.0").gone
    assert (group.changes[0].issue.title, group.total, group.is_complete) == ("large", 1, False)


def test_an_outage_that_hits_both_makes_no_issue_worse(project, add):
    use(project, 200_000, 0, EARLIER)
    use(project)
    add("backend", 10, 0, EARLIER)
    add("backend", 60, 60)
    assert claims(project) == {}


def test_an_issue_of_one_os_is_judged_by_the_sessions_there(project, add):
    use(project, 1_000, 9_000, os_name="iOS", os_version="26")
    use(project, 99_000, 1_000, os_name="Android", os_version="15")
    add("on_ios", 10, 90, os=IOS)
    add("on_android", 300, 0)
    add("really", 5, 400, os=IOS)
    assert claims(project) == {"worse": ["really"]}


def test_an_issue_is_not_gone_from_a_release_that_is_not_out_on_its_os(project, add):
    use(project)
    add("on_ios", 50, 0, os=IOS)
    add("on_android", 20, 20)
    assert claims(project) == {}


def test_a_deleted_issue_is_in_no_group(project, add):
    use(project)
    add("fresh", 0, 5)
    add("fixed", 50, 0)
    Issue.objects.update(is_deleted=True)
    comparison = compare_issues(project, "2.1", "2.0")
    assert [getattr(comparison, name).total for name in GROUPS] == [0] * 5


def test_among_many_issues_chance_creates_no_claim(project):
    random, means = Random(1), {"2.0": 30, "2.1": 10}
    use(project, 30_000, 10_000)
    issues = Issue.objects.bulk_create(
        Issue(project=project, number=number, title=str(number)) for number in range(1_000)
    )
    rows = []
    for issue, (release, mean) in itertools.product(issues, means.items()):
        factor = 6 if (issue.number, release) == (7, "2.1") else 1
        count = poisson(random, mean * factor)
        rows.append({"issue": issue, "release": release, "count": count})
    for model, day in ((IssueRelease, {}), (IssueReleaseDay, {"day": DAY})):
        certain = {"project": project, "is_certain": True, **day}
        model.objects.bulk_create(model(**row, **certain) for row in rows if row["count"])
    assert claims(project) == {"worse": ["7"]}


def test_queries_do_not_grow_with_the_issues(project, add):
    def queries(names):
        for name in names:
            add(f"fresh_{name}", 0, 1)
            add(f"rising_{name}", 1, 40)
            add(f"fixed_{name}", 40, 0)
        with CaptureQueriesContext(connection) as captured:
            assert len(claims(project)["gone"]) >= len(names)
        return len(captured)

    use(project)
    assert queries("a") == queries("bcd")
