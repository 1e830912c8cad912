from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command

from crashboard.alerts.models import Channel, Delivery
from crashboard.alerts.triggers import checking
from crashboard.alerts.triggers.models import Arrival
from ingest import pipeline
from ingest.issues import merging, triage
from ingest.maintenance.delete import delete_issue
from ingest.maintenance.delete_project import delete_project
from ingest.models import Issue, Project
from symbols.base import jobs
from tests.ingest.issues.test_late_matches import named, nameless
from tests.support import crashy
from tests.support.alike import alike, in_crashy
from tests.support.crashes import add_build, settle, tombstone
from tests.support.live_crashes import events, report, send, spread

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)

pytestmark = pytest.mark.usefixtures("channel")


def test_a_new_issue_alerts_once(project, check):
    send(project, report("decode"))
    (alert,) = check()
    send(project, report("decode"))

    assert (alert.event, alert.issue) == ("new", project.issues.get())
    assert check() == []


@pytest.mark.parametrize(
    ("sender", "ago", "alerts"),
    [
        ("dsn:1", 30 * HOUR, True),
        ("dsn:1", 3 * DAY, False),
        ("token:1", None, True),
        ("token:1", 30 * DAY, True),
        ("token:1:bulk", 30 * DAY, False),
        ("user:1", 30 * DAY, True),
        ("import", None, False),
        ("import", 2 * HOUR, False),
        ("token:1:bulk", None, False),
        ("token:1:bulk", MINUTE, True),
        ("demo", MINUTE, False),
    ],
)
def test_only_a_live_crash_is_news(project, check, sender, ago, alerts):
    send(project, report("decode", ago), sender=sender)

    assert events(check()) == (["new"] if alerts else [])


def test_a_backdated_crash_is_no_news(project, check, clock):
    send(project, report("decode", None), occurred_at=(clock.now - 30 * DAY).isoformat())

    assert check() == []


@pytest.mark.parametrize(("count", "seconds_apart", "alerts"), [(2, 1, 2), (3, 7, 0), (3, 60, 3)])
def test_old_reports_that_are_posted_close_together_are_an_import(
    project, clock, count, seconds_apart, alerts
):
    for number in range(count):
        send(project, report(f"bug_{number}", 30 * DAY))
        clock.advance(seconds=seconds_apart)
        checking.check_pending()
    clock.advance(seconds=20)
    checking.check_pending()

    assert events(Delivery.objects.all()) == ["new"] * alerts


def test_a_pasted_file_of_many_crashes_is_an_import(project, check):
    send(project, report("decode", DAY), report("encode", None), sender="user:1")

    assert check() == []


def test_an_import_that_reaches_up_to_today_is_no_news(project, check):
    send(project, *spread("decode", 15, 30 * DAY))

    assert check() == []


def test_a_live_crash_does_not_make_news_of_an_old_one_beside_it(project, check):
    send(project, report("decode", 30 * DAY), report("encode"))

    assert [alert.issue.title for alert in check()] == ["encode"]


def test_the_import_command_alerts_nobody(project, check, tmp_path):
    (tmp_path / "crashes.txt").write_text("\n".join(report("decode", None) for _ in range(120)))
    call_command("import", tmp_path, project="app", stdout=StringIO())
    send(project, report("decode"))

    assert project.issues.get().count == 121
    assert check() == []


def test_a_bulk_upload_alerts_nobody_and_its_token_can_follow_it(project, check, with_token):
    client = with_token("upload")
    answer = client.post("/api/v1/projects/app/uploads/?bulk=1", report("a", None), "text/plain")
    pipeline.process_pending()

    assert client.get(f"/api/v1/uploads/{answer.json()['id']}/").json()["status"] == "processed"
    assert check() == []


def test_a_regression_alerts_once_for_each_fix(project, check, clock):
    send(project, report("decode"))
    check()
    for version in ("2.1", "2.2"):
        triage.set_status(project.issues.get(), "resolved", None, resolved_in=version)
        clock.advance(minutes=1)
        send(project, report("decode"), app_version="2.0")
        assert check() == []

        send(project, report("decode"), report("decode"), app_version=version)
        assert [(alert.event, alert.release) for alert in check()] == [("regressed", version)]


def test_an_old_crash_that_reopens_an_issue_alerts_nobody(project, check, clock):
    send(project, report("decode"))
    triage.set_status(project.issues.get(), "resolved", None)
    check()
    clock.advance(days=30)
    send(project, report("decode", 10 * DAY), report("encode"))

    assert project.issues.get(title="decode").status == "open"
    assert events(check()) == ["new"]


def test_an_issue_that_is_ignored_merged_or_deleted_first_stays_quiet(project, check):
    send(project, report("known"))
    check()
    send(project, report("ignored"), report("merged"), report("deleted"))
    issues = {issue.title: issue for issue in project.issues.all()}
    triage.set_status(issues["ignored"], "ignored", None)
    merging.merge(issues["merged"], [issues["known"]], None)
    delete_issue(issues["deleted"])

    assert check() == []


def test_regrouping_and_reprocessing_alert_nobody(project, check):
    project.skip_patterns = "guard_*"
    project.save()
    send(project, *(tombstone(name, "decode", "run", at=None) for name in ("guard_a", "guard_b")))
    assert events(check()) == ["new"]

    project.skip_patterns = ""
    project.save()
    settle()
    call_command("reprocess", stdout=StringIO())
    send(project, *(tombstone(name, "decode", "run", at=None) for name in ("guard_a", "guard_b")))

    assert Issue.objects.live().count() == 2
    assert check() == []


def test_a_new_channel_is_not_told_history(other_project, check, clock):
    send(other_project, report("decode"))
    clock.advance(seconds=1)  # Its arrival has yet to be checked.
    Channel.objects.create(
        project=other_project, type="mail", email="a@example.com", events=["new"]
    )

    assert check() == []


def test_an_arrival_in_an_old_backup_is_no_news(project, check, clock):
    send(project, report("decode"))
    clock.advance(days=2)

    assert check() == []


def test_a_check_that_is_killed_is_repeated_and_alerts_once(project, check, clock, monkeypatch):
    def die(project):
        raise SystemExit

    send(project, report("decode"))
    clock.advance(seconds=10)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(checking.releases, "note_crashes", die)
        checking.check_pending()
    assert not Delivery.objects.exists()

    assert events(check()) == ["new"]


def test_a_worker_that_lost_its_lease_announces_nothing(project, check, clock):
    send(project, report("decode"))
    clock.advance(seconds=10)

    def outlive_the_lease(lease):
        assert events(check()) == ["new"]
        checking.check(lease)

    assert jobs.drain(Arrival.objects.all(), outlive_the_lease) == 1
    assert Delivery.objects.count() == 1


def test_a_project_can_be_deleted_with_arrivals_waiting(project, check):
    send(project, report("decode"))
    delete_project(project)

    assert check() == []
    assert not Project.including_deleted.exists()


def test_an_idle_server_does_next_to_nothing(project, check, django_assert_max_num_queries):
    send(project, report("decode"))
    check()

    with django_assert_max_num_queries(10):  # Three are the fixture's own.
        check()


def test_a_signature_that_joins_an_issue_is_not_new_but_may_regress(project, check, clock):
    send(project, alike(0, at=None))
    (alert,) = check()
    send(project, alike(1, at=None))
    assert check() == []

    triage.set_status(alert.issue, "resolved", None)
    clock.advance(minutes=1)
    send(project, alike(2, at=None))
    assert [(each.event, each.issue) for each in check()] == [("regressed", alert.issue)]


@pytest.mark.parametrize(("days", "expected"), [(0, ["regressed"]), (3, [])])
def test_late_symbols_show_a_recent_crash_to_be_a_regression(project, check, clock, days, expected):
    send(project, named(at=None))
    fixed = triage.set_status(check()[0].issue, "resolved", None)
    clock.advance(minutes=1)
    send(project, nameless(at=None))
    assert events(check()) == ["new"]

    clock.advance(days=days)
    add_build(crashy.UNSTRIPPED)
    assert [(each.event, each.issue) for each in check()] == [(each, fixed) for each in expected]


def test_a_joined_signature_is_new_once_symbols_show_another_bug(project, check):
    send(project, in_crashy(at=None))
    send(project, in_crashy(function=1, at=None))
    assert events(check()) == ["new"]

    add_build(crashy.UNSTRIPPED)
    assert [(each.event, each.issue.number) for each in check()] == [("new", 2)]
