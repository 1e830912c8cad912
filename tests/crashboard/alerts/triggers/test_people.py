import pytest

from crashboard.accounts.models import User
from crashboard.alerts.models import Delivery
from ingest.issues import triage
from tests.support import alerts
from tests.support.live_crashes import report, send


@pytest.fixture
def issue(project):
    send(project, report("decode"))
    return project.issues.get()


def told():
    return [(each.channel.user.username, each.event) for each in Delivery.objects.all()]


def post(client, issues, **fields):
    answer = client.post("/projects/app/triage/", {"issue": [i.pk for i in issues], **fields})
    assert answer.status_code == 302


def test_the_assignee_is_told_once_and_not_inside_the_request(
    issue, signed_in, admin, member, mailoutbox
):
    for _ in range(2):
        post(signed_in(admin), [issue], assignee="member")
    post(signed_in(admin), [issue], assignee="")

    assert told() == [("member", "assigned")]
    assert mailoutbox == []


def test_nobody_is_told_what_they_did_themselves(issue, signed_in, member):
    post(signed_in(member), [issue], assignee="member")
    post(signed_in(member), [issue], comment="Note to @member")

    assert issue.activities.count() == 2
    assert told() == []


def test_the_api_tells_them_too(issue, with_token, member, viewer):
    client, url = with_token("write"), f"/api/v1/issues/{issue.pk}/"
    client.patch(url, {"assignee": "member"}, "application/json")
    client.post(f"{url}comments/", {"text": "@viewer, look"}, "application/json")

    assert told() == [("member", "assigned"), ("viewer", "mentioned")]


@pytest.mark.parametrize(
    ("comment", "names"),
    [
        ("@ada", ["ada"]),
        ("(@Ada), and again @ada.", ["ada"]),
        ("Ask @ada.lovelace...", ["ada.lovelace"]),
        ("@ada@example.com: see\n@zoë", ["ada@example.com", "zoë"]),
        ("@j.r. knows", ["j.r."]),
        ("@adam @ ada, me@ada, https://example.com/@ada, @MainActor", []),
    ],
)
def test_mentions(issue, comment, names):
    for name in ("ada", "ada.lovelace", "ada@example.com", "j.r.", "zoë"):
        User.objects.create(username=name, email="someone@example.com")
    triage.comment(issue, comment, None)

    assert told() == [(name, "mentioned") for name in names]


@pytest.mark.parametrize("change", [{"is_active": False}, {"email": ""}, {"wants_mail": False}])
def test_some_accounts_get_no_mail(issue, member, change):
    User.objects.filter(pk=member.pk).update(**change)
    triage.assign(issue, member, None)
    triage.comment(issue, "@member", None)

    assert told() == []


def test_the_account_page_opts_out_and_in(signed_in, viewer):
    client, profile = signed_in(viewer), {"form": "profile", "timezone": "UTC"}
    for fields, wants_mail in ((profile, False), (profile | {"wants_mail": "on"}, True)):
        client.post("/account/", fields)
        viewer.refresh_from_db()

        assert viewer.wants_mail is wants_mail


def test_a_bulk_assignment_is_one_mail(project, signed_in, admin, member, smtp):
    send(project, report("decode"), report("encode"), report("play"))
    post(signed_in(admin), project.issues.all(), assignee="member")
    alerts.send()

    (mail,) = smtp.take()
    assert mail.recipients == [member.email]
    assert all(title in mail.text for title in ("decode", "encode", "play"))


def test_a_comment_stays_text_in_its_mail(issue, admin, member, smtp):
    triage.comment(issue, "@member\nBcc: x@example.com\n<img src=x>", admin)
    alerts.send()

    (mail,) = smtp.take()
    assert mail.recipients == [member.email]
    assert "<img src=x>" in mail.text
    assert mail.message.get_content_type() == "text/plain"
