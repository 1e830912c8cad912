"""What a digest tells, and that it tells it once."""

from datetime import timedelta

import pytest
from django.utils import timezone

from crashboard.digests import scheduling, sending
from crashboard.digests.mail.sections import MAX_NEW, MAX_OTHER
from crashboard.digests.models import Digest, Subscription
from ingest.issues import merging, triage
from ingest.issues.corrections import correct_crash
from ingest.maintenance.delete import delete_issue
from tests.support.crashes import crash, settle, tombstone, upload
from tests.support.installs import crashes_on, phones

pytestmark = pytest.mark.usefixtures("subscription")


def issue_of(project, *frames, **report):
    return crash(project, tombstone(*frames, **report)).issue


def skip_frames(project, patterns):
    project.skip_patterns = patterns
    project.save(update_fields=["skip_patterns"])


def test_a_signature_is_announced_once(project, next_round):
    issue_of(project, "decode_frame")
    (mail,) = next_round()
    assert mail.titles == ["decode_frame"]

    issue_of(project, "decode_frame")
    issue_of(project, "decode_frame", "another_caller")
    assert next_round() == []


def test_no_news_makes_no_mail_but_moves_the_schedule_on(subscription, next_round):
    assert next_round() == []
    subscription.refresh_from_db()
    assert subscription.next_at > timezone.now()
    assert not Digest.objects.exists()


def test_nothing_is_sent_before_it_is_due(project):
    issue_of(project, "decode_frame")
    scheduling.schedule_due()
    assert not Digest.objects.exists()


def test_each_subscriber_starts_from_when_they_subscribed(project, next_round):
    issue_of(project, "earlier")
    Subscription.objects.create(project=project, email="late@example.com")
    issue_of(project, "later")
    assert {mail.recipients[0]: mail.titles for mail in next_round()} == {
        "team@example.com": ["earlier", "later"],
        "late@example.com": ["later"],
    }


def test_new_means_new_to_crashboard_whatever_the_crashs_date(project, next_round):
    issue_of(project, "ancient", at="2019-01-01 10:00:00+0000")
    assert next_round()[0].titles == ["ancient"]


def test_other_projects_are_not_told_of(other_project, next_round):
    issue_of(other_project, "elsewhere")
    assert next_round() == []


def test_new_signatures_lead_then_regressions_then_new_os_versions(project, next_round):
    issue_of(project, "spreads")
    triage.set_status(issue_of(project, "returns"), "resolved", None, resolved_in="2.0")
    next_round()

    issue_of(project, "spreads", os="16")
    upload(project, tombstone("returns", at=None, os="16"), app_version="2.1")
    for os in ("15", "16"):
        issue_of(project, "arrives", os=os)
    (mail,) = next_round()

    assert mail.titles == ["arrives", "returns", "spreads"]
    assert (
        mail.subject == "[Example App] 1 new signature, 1 regression, 1 issue on a new OS version"
    )
    assert "2 crashes. Back in 2.1. Now on Android 16\n" in mail.text
    assert "2 crashes. Now on Android 16\n" in mail.text
    assert next_round() == []


def test_ignored_issues_are_left_out_and_resolved_ones_marked(project, next_round):
    triage.set_status(issue_of(project, "noise"), "ignored", None)
    triage.set_status(issue_of(project, "mended"), "resolved", None)
    (mail,) = next_round()
    assert mail.titles == ["mended"]
    assert "Already resolved" in mail.text

    issue_of(project, "noise", os="16")
    assert next_round() == []


def test_an_os_version_that_was_corrected_away_is_not_claimed(project, next_round):
    issue_of(project, "known")
    next_round()
    correct_crash(crash(project, tombstone("known", os="16")), {"os_version": "15"})
    assert next_round() == []


def test_news_that_is_deleted_before_the_mail_leaves_is_not_sent(project, smtp):
    issue = issue_of(project, "private")
    Subscription.objects.update(next_at=timezone.now())
    scheduling.schedule_due()
    delete_issue(issue)
    assert sending.send_pending() == 1
    assert smtp.take() == []


def test_a_flood_is_capped_with_the_commonest_first(project, next_round):
    names = [f"engine::{'Long' * 20}::bug_{n}_{'x' * 40}" for n in range(60)]
    reports = [[name, *(f"{'Caller' * 20}{n}" for n in range(4))] for name in names]
    upload(project, "".join(tombstone(*frames) for frames in reports[:30]))
    next_round()
    for issue in project.issues.order_by("pk")[:15]:
        triage.set_status(issue, "resolved", None)

    upload(project, "".join(tombstone(*frames, os="16", at=None) for frames in reports))
    upload(project, tombstone("commonest") + tombstone("commonest"))
    (mail,) = next_round()

    assert len(mail.titles) == MAX_NEW + 2 * MAX_OTHER
    assert mail.titles[0] == "commonest"
    assert mail.subject.startswith("[Example App] 31 new signatures, 15 regressions, 15 issues")
    for part in (mail.text, mail.html):
        assert (part.count("and 11 more"), part.count("and 5 more")) == (1, 2)
    assert len(mail.html.encode()) < 102_000
    assert next_round() == []


def test_a_regroup_does_not_repeat_an_announcement(project, next_round):
    issue_of(project, "wrapper", "first_bug")
    issue_of(project, "wrapper", "second_bug")
    assert next_round()[0].titles == ["wrapper"]

    skip_frames(project, "wrapper")
    settle()
    assert {issue.title for issue in project.issues.live()} == {"first_bug", "second_bug"}
    assert next_round() == []


def test_a_split_brings_out_a_stack_that_was_never_announced(project, next_round):
    issue_of(project, "wrapper", "first_bug")
    next_round()
    issue_of(project, "wrapper", "second_bug")
    skip_frames(project, "wrapper")
    settle()
    assert next_round()[0].titles == ["second_bug"]


def test_a_join_of_pending_issues_announces_one(project, next_round):
    issue_of(project, "wrapper_a", "the_bug")
    issue_of(project, "wrapper_b", "the_bug")
    skip_frames(project, "wrapper_*")
    settle()
    assert next_round()[0].titles == ["the_bug"]


def test_a_regression_follows_its_issue_into_a_merge(project, next_round):
    kept, merged = issue_of(project, "kept"), issue_of(project, "merged")
    triage.set_status(merged, "resolved", None)
    next_round()
    issue_of(project, "merged", at=None)
    merging.merge(kept, [merged], None)
    assert next_round()[0].subject == "[Example App] 1 regression: kept"


def test_a_pending_issue_that_reopens_a_resolved_one_is_not_swallowed(project, next_round):
    triage.set_status(issue_of(project, "wrapper_a", "the_bug"), "resolved", None)
    next_round()
    issue_of(project, "wrapper_b", "the_bug")
    skip_frames(project, "wrapper_*")
    settle()
    assert next_round()[0].subject == "[Example App] 1 reopened issue: the_bug"


@pytest.mark.parametrize("was_announced", [False, True])
def test_a_join_tells_of_an_os_version_only_if_it_was_pending(project, next_round, was_announced):
    crash(project, tombstone("wrapper_a", "the_bug", os="15"))
    next_round()
    crash(project, tombstone("wrapper_b", "the_bug", os="16"))
    if was_announced:
        next_round()
    skip_frames(project, "wrapper_*")
    settle()
    expected = [] if was_announced else ["[Example App] 1 issue on a new OS version: the_bug"]
    assert [mail.subject for mail in next_round()] == expected


def test_a_digest_waits_for_a_regroup_to_end(project, next_round):
    issue_of(project, "wrapper", "the_bug")
    skip_frames(project, "wrapper")
    assert next_round() == []
    settle()
    assert next_round()[0].titles == ["the_bug"]
    assert Subscription.objects.get().held_since is None


def test_a_digest_does_not_wait_for_ever(project, next_round):
    issue_of(project, "wrapper", "the_bug")
    skip_frames(project, "wrapper")
    assert next_round() == []
    Subscription.objects.update(
        held_since=timezone.now() - scheduling.MAX_HOLD - timedelta(seconds=1)
    )
    assert next_round()[0].titles == ["wrapper"]


def test_a_disabled_account_gets_no_mail(project, subscription, member, next_round):
    Subscription.objects.update(user=member)
    member.is_active = False
    member.save()
    issue_of(project, "secret")
    assert next_round() == []


def test_a_crash_loop_is_listed_after_a_bug_that_hits_several(project, next_round):
    crashes_on(project, ["stuck"] * 10, "read_database")
    crashes_on(project, phones(3), "decode_frame")
    (mail,) = next_round()
    assert mail.text.index("decode_frame") < mail.text.index("read_database")
