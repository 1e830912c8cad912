import json
from dataclasses import asdict
from datetime import date, timedelta

import pytest

from crashboard.releases.rates import Outcome
from crashboard.releases.verdict import Side, judge
from tests.support.bulk_crashes import add_crashes
from tests.support.installs import phones, with_fixed_salt
from tests.support.sessions import add_sessions, post_usage

DAY = date(2026, 6, 15)
NEXT_DAY = DAY + timedelta(1)
ANDROID = {"os_name": "Android"}


def verdict(project):
    found = judge(project, "2.1", "2.0")
    json.dumps(asdict(found), allow_nan=False)
    return found


def test_a_doubled_rate_is_worse_with_its_evidence(project):
    add_sessions(project, "2.0", DAY, 100_000, 500)
    add_sessions(project, "2.1", DAY, 10_000, 100)
    found = verdict(project)
    assert found.outcome is Outcome.WORSE
    assert found.reason == (
        "2.1 crashes more often than 2.0: 100 crashes where 50 would be expected. "
        "Its rate is 1.41 to 2.77 times that of 2.0, with 90% confidence."
    )
    assert found.ratio.estimate == pytest.approx(2, abs=0.02)
    assert found.evidence.release == Side("2.1", sessions=10_000, crashes=100, counted=100)
    assert (found.evidence.expected, found.evidence.unit) == (50, "crashed sessions")
    assert found.notes == (
        "Most crashes of 2.1 name no installation, so a crash loop may pass for many crashes.",
    )


@pytest.mark.parametrize(
    ("baseline", "release", "outcome", "words"),
    [
        ((10_000, 50), (100_000, 500), "same", "no large rise"),
        ((100_000, 500), (10_000, 15), "better", "less often"),
        ((100_000, 500), (10_000, 0), "better", "0 crashes where 50"),
        ((100_000, 0), (10_000, 30), "worse", "at least"),
        ((100_000, 500), (10_000, 64), "unknown", "not yet clear"),
        ((100_000, 500), (200, 1), "unknown", "too little data"),
        ((100_000, 500), (20, 5), "unknown", "too little data"),
        ((20, 0), (10_000, 100), "unknown", "too little data"),
        ((100, 0), (100, 0), "unknown", "too little data"),
        ((50_000, 0), (50_000, 0), "same", "no crash in 50,000 sessions"),
        ((10**7, 50_000), (10**7, 52_500), "same", "1.02 to 1.08"),
        ((10**7, 50_000), (10**7, 57_500), "worse", "more often"),
        ((100_000, 500), (50, 50), "worse", "50 crashes where 0.2"),
    ],
)
def test_outcomes(project, baseline, release, outcome, words):
    add_sessions(project, "2.0", DAY, *baseline)
    add_sessions(project, "2.1", DAY, *release)
    found = verdict(project)
    assert found.outcome == outcome
    assert words in found.reason


def test_without_sessions_or_a_baseline_it_is_unknown(project):
    add_crashes(project, "render", "2.0", DAY, 5)
    add_crashes(project, "render", "2.1", DAY, 500)
    assert verdict(project).reason.startswith("Neither 2.1 nor 2.0 has sessions")
    add_sessions(project, "2.1", DAY, 1000, 500)
    assert verdict(project).reason.startswith("2.0 has no sessions")
    for against in ("2.0", "2.1", None):
        found = judge(project, "2.1", against)
        assert (found.outcome, found.ratio, found.evidence) == (Outcome.UNKNOWN, None, None)


@pytest.mark.parametrize("trait", ["os_version", "environment"])
def test_early_adopters_who_crash_more_anyway_do_not_make_it_worse(project, trait):
    add_sessions(project, "2.0", DAY, 90_000, 180, **ANDROID, **{trait: "15"})
    add_sessions(project, "2.0", DAY, 10_000, 300, **ANDROID, **{trait: "16"})
    add_sessions(project, "2.1", DAY, 2_000, 4, **ANDROID, **{trait: "15"})
    add_sessions(project, "2.1", DAY, 8_000, 240, **ANDROID, **{trait: "16"})
    assert verdict(project).outcome is Outcome.SAME


def test_a_bug_on_one_os_makes_it_worse(project):
    for day in (DAY, NEXT_DAY):
        for os_version, crashed in (("14", 10), ("15", 10), ("16", 100)):
            add_sessions(project, "2.0", day, 20_000, 100, "Android", os_version)
            add_sessions(project, "2.1", day, 2_000, crashed, "Android", os_version)
    found = verdict(project)
    assert found.outcome is Outcome.WORSE
    assert found.evidence.compared_by == ("day", "OS", "OS version")


def test_sessions_with_no_like_are_left_out(project):
    add_sessions(project, "2.0", DAY, 100_000, 500, environment="production")
    add_sessions(project, "2.1", DAY, 1_000, 300, environment="debug")
    assert verdict(project).reason.startswith("Most sessions of 2.1 are in an environment")
    add_sessions(project, "2.1", DAY, 10_000, 50, environment="production")
    found = verdict(project)
    assert found.outcome is Outcome.SAME
    assert "1,000 sessions of 2.1 are left out, since 2.0 has none like them." in found.notes


def test_a_release_that_begins_to_state_its_os_is_still_compared(project):
    add_sessions(project, "2.0", DAY, 100_000, 500)
    add_sessions(project, "2.1", DAY, 10_000, 150, "Android", "15")
    found = verdict(project)
    assert (found.outcome, found.evidence.compared_by) == (Outcome.WORSE, ("day",))


def test_releases_that_share_no_day_are_compared_over_all_days(project):
    add_sessions(project, "2.0", DAY, 100_000, 500)
    add_sessions(project, "2.1", NEXT_DAY, 10_000, 150)
    found = verdict(project)
    assert (found.outcome, found.evidence.compared_by) == (Outcome.WORSE, ())


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("factor", [4, 0.25], ids=["an outage", "crashes yet to arrive"])
def test_a_day_that_is_unusual_for_both_changes_nothing(project, share, factor):
    for ago in range(1, 15):
        add_sessions(project, "2.0", DAY - timedelta(ago), 400_000, 2_000)
    for version, sessions in (("2.1", 400_000 * share), ("2.0", 400_000 * (1 - share))):
        add_sessions(project, version, DAY, round(sessions), round(sessions * 0.005 * factor))
    found = verdict(project)
    assert found.outcome is Outcome.SAME
    assert found.ratio.estimate == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("source", ["sdk", "posted"])
@pytest.mark.parametrize(
    ("installs", "outcome"), [(["looping"] * 200, "same"), (phones(200, "other"), "worse")]
)
def test_crash_reports_tell_a_loop_from_many_phones(project, source, installs, outcome):
    add_crashes(project, "render", "2.0", DAY, phones(200))
    add_crashes(project, "render", "2.1", DAY, phones(50, "new") + installs)
    for version, sessions, crashed in (("2.0", 40_000, 200), ("2.1", 10_000, 250)):
        if source == "sdk":
            add_sessions(project, version, DAY, sessions, crashed)
        else:
            post_usage(project, version, DAY, sessions)
    found = verdict(project)
    assert found.outcome == outcome
    note = "An installation counts once a day, which leaves out 199 crashes of 2.1."
    assert found.notes == ((note,) if outcome == "same" else ())


def test_a_loop_in_the_baseline_hides_nothing(project):
    add_crashes(project, "render", "2.0", DAY, phones(50) + ["looping"] * 200)
    add_crashes(project, "render", "2.1", DAY, phones(150, "new"))
    for version in ("2.0", "2.1"):
        post_usage(project, version, DAY, 10_000)
    assert verdict(project).outcome is Outcome.WORSE


@pytest.mark.parametrize("source", ["sdk", "posted"])
@pytest.mark.parametrize("sessions_there", [0, 1_000])
@pytest.mark.parametrize(
    ("looping_in", "crashes", "outcome"), [("2.0", 60, "same"), ("2.1", 120, "worse")]
)
def test_a_loop_on_one_os_discounts_no_crash_on_another(
    project, source, sessions_there, looping_in, crashes, outcome
):
    def add(version, os_version, sessions, installs):
        if installs:
            add_crashes(project, "render", version, DAY, installs, ("Android", os_version))
        if source == "posted":
            post_usage(project, version, DAY, sessions, "Android", os_version)
        elif sessions:
            add_sessions(project, version, DAY, sessions, len(installs), "Android", os_version)

    add("2.0", "14", 20_000, phones(60))
    add("2.1", "14", 20_000, phones(crashes, "new"))
    add(looping_in, "16", sessions_there, ["looping"] * 200)
    found = verdict(project)
    assert found.outcome == outcome
    assert (found.evidence.release.counted, found.evidence.against.counted) == (crashes, 60)


def test_a_loop_is_found_where_sessions_spell_their_os_otherwise(project):
    for version, installs in (("2.0", phones(60)), ("2.1", phones(59) + ["looping"] * 200)):
        add_crashes(project, "render", version, DAY, installs, ("iOS", "26.4.1"))
        add_sessions(project, version, DAY, 20_000, len(installs), "iOS", "26.4")
    assert verdict(project).evidence.release.counted == 60


def test_ids_in_only_one_release_create_no_claim(project):
    add_crashes(project, "render", "2.0", DAY, phones(100) * 3)
    add_crashes(project, "render", "2.1", DAY, 300)
    for version in ("2.0", "2.1"):
        post_usage(project, version, DAY, 10_000)
    assert verdict(project).outcome is Outcome.UNKNOWN
    assert judge(project, "2.0", "2.1").outcome is not Outcome.BETTER


def test_estimated_installations_widen_the_interval(project):
    with_fixed_salt(project)
    for version in ("2.0", "2.1"):
        add_sessions(project, version, DAY, 400_000, 2_000)
    exact = verdict(project).ratio
    for version in ("2.0", "2.1"):
        add_crashes(project, "render", version, DAY, phones(2_000, version))
    found = verdict(project)
    assert found.outcome is Outcome.SAME
    assert found.ratio.high / found.ratio.low > 1.05 * exact.high / exact.low


def test_without_ids_one_bad_day_is_doubted_and_several_are_not(project):
    def add_day(number, crashed):
        add_sessions(project, "2.0", DAY + timedelta(number), 40_000, 200)
        add_sessions(project, "2.1", DAY + timedelta(number), 4_000, crashed)

    for number, crashed in enumerate([20, 20, 120]):
        add_day(number, crashed)
    found = verdict(project)
    assert found.outcome is Outcome.UNKNOWN
    assert "as it does with crash loops" in found.notes[0]
    for number in range(3, 7):
        add_day(number, 120)
    assert verdict(project).outcome is Outcome.WORSE


def test_crashes_that_may_be_either_releases_create_no_claim(project):
    for version in ("2.0", "2.0.1", "2.1"):
        post_usage(project, version, DAY, 10_000)
    add_crashes(project, "render", ("2.0", "2.0.1"), DAY, 120)
    add_crashes(project, "render", "2.1", DAY, 60)
    found = verdict(project)
    assert found.outcome is Outcome.UNKNOWN
    assert "The interval allows for 120 crashes that may belong to 2.0" in found.notes[0]
    assert judge(project, "2.0", "2.1").outcome is Outcome.UNKNOWN
    add_crashes(project, "render", "2.1", DAY, 300)
    assert verdict(project).outcome is Outcome.WORSE


def test_a_release_with_crashes_that_no_sessions_cover_is_not_spotless(project):
    for version in ("2.0", "2.1"):
        post_usage(project, version, DAY, 50_000)
    add_crashes(project, "render", "2.1", NEXT_DAY, 40)
    found = verdict(project)
    assert found.outcome is Outcome.UNKNOWN
    assert found.notes == ("The posted sessions do not cover 40 crashes of 2.1.",)


@pytest.mark.parametrize("baseline_crashes", [0, 40])
@pytest.mark.parametrize("stated", ["", "2.1.0"])
def test_a_release_whose_crashes_go_astray_does_not_pass(project, stated, baseline_crashes):
    for version in ("2.0", "2.1"):
        post_usage(project, version, DAY, 20_000)
    if baseline_crashes:
        add_crashes(project, "render", "2.0", DAY, baseline_crashes)
    assert verdict(project).outcome == ("better" if baseline_crashes else "same")
    add_crashes(project, "render", stated, DAY, 120)
    found = verdict(project)
    assert (found.outcome, found.ratio) == (Outcome.UNKNOWN, None)
    assert "2.1 has 0 crashes, but its days have 120 more" in found.reason


@pytest.mark.parametrize(("own", "astray", "outcome"), [(0, 3, "better"), (60, 500, "same")])
def test_crashes_with_no_version_do_not_hold_up_every_release(project, own, astray, outcome):
    for version, crashes in (("2.0", 60), ("2.1", own)):
        post_usage(project, version, DAY, 20_000)
        if crashes:
            add_crashes(project, "render", version, DAY, crashes)
    add_crashes(project, "render", "", DAY, astray)
    assert verdict(project).outcome == outcome


def test_posted_sessions_are_not_compared_with_an_sdks(project):
    post_usage(project, "2.0", DAY, 100_000)
    add_sessions(project, "2.1", DAY, 10_000, 100)
    found = verdict(project)
    assert found.outcome is Outcome.UNKNOWN
    assert "counted differently" in found.reason
