"""What people read, and that nobody else's text can mention them or format it."""

import json
import re
from datetime import timedelta

import pytest

from crashboard.alerts.announce import Alert, announce, queue_test, tell
from crashboard.alerts.messages import chat
from crashboard.alerts.messages.content import Item, Message
from crashboard.alerts.models import Delivery, Event
from crashboard.web.links import absolute
from ingest.models import Issue
from tests.support.alerts import announce_issues, send
from tests.support.crashes import crash, tombstone

SERVICES = list(chat.SERVICES)
HOSTILE = "``` @channel <!here> <@U1> @everyone\n```\n*b* [x](//evil) <at>a</at> {{DATE(1)}} & `"
LATER = timedelta(hours=1)


def nodes(value):
    """Yield every object in a payload."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for child in value if isinstance(value, list) else []:
        yield from nodes(child)


def texts(payload):
    return [text for node in nodes(payload) for text in node.values() if isinstance(text, str)]


@pytest.fixture
def issue(project):
    for os, version in (("15", "2.1"), ("15", "2.1"), ("14", "2.0")):
        text = tombstone("decode_frame", "play", os=os)
        stored = crash(project, text, app_version=version, install=f"phone {os}")
    return Issue.objects.get(pk=stored.issue_id)


@pytest.fixture
def hostile_payloads(project, issue, add_channel, receiver):
    """Send a service an issue, a release and a summary, all made of hostile text."""

    def send_to(service):
        project.name = HOSTILE
        project.save()
        Issue.objects.update(title=HOSTILE, library=HOSTILE)
        add_channel(service)
        link = "http://127.0.0.1:8000/releases/@channel)*(x/"
        alerts = [
            Alert(Event.SPIKE, issue, release=HOSTILE, note=HOSTILE),
            Alert(Event.RELEASE_WORSE, release=HOSTILE, note=HOSTILE, link=link),
        ]
        for some in (alerts, alerts * 10):
            announce(project, some)
            send(after=LATER)
        assert len(receiver.requests) == 3
        assert all(b"evil" in request.body for request in receiver.requests)
        return [request.json for request in receiver.requests]

    return send_to


@pytest.mark.parametrize("service", SERVICES)
def test_a_message_says_what_where_and_how_many(project, issue, add_channel, receiver, service):
    add_channel(service)
    announce(project, [Alert(Event.SPIKE, issue, note="400 crashes in 10 minutes.")])
    send()
    said = "\n".join(texts(receiver.requests[0].json))
    for fact in (
        *("Spike", "Example App", f"APP-1 {issue.title}", "400 crashes in 10 minutes."),
        *("3 crashes · 2 installations · SIGSEGV · libapp.so", "Release: 2.1 (2), 2.0 (1)"),
        *("OS: Android 15 (2), Android 14 (1)", "#0 decode_frame in libapp.so"),
        absolute("issue", issue.pk),
    ):
        assert fact in said


def test_a_release_that_is_only_a_candidate_is_marked(project, issue, add_channel, receiver):
    add_channel("mattermost")
    issue.releases.filter(release="2.1").update(is_certain=False)
    announce(project, [Alert(Event.NEW, issue)])
    send()
    assert "Release: 2.0 (1), 2.1 (possibly 2)\n" in receiver.requests[0].json["text"]


def test_slack_gets_users_text_only_as_plain_text(hostile_payloads):
    for payload in hostile_payloads("slack"):
        assert (payload["mrkdwn"], payload["link_names"]) == (False, False)
        for node in nodes(payload):
            if node.get("type") == "mrkdwn":
                assert re.fullmatch(r"<http://127\.0\.0\.1:8000/[\w/%]+\|[\w ]+>", node["text"])
            elif isinstance(node.get("text"), str):
                assert node is payload or node["type"] == "plain_text"
                assert not re.search(r"[<>]|&(?!amp;|lt;|gt;)", node["text"])


@pytest.mark.parametrize(("service", "field"), [("discord", "content"), ("mattermost", "text")])
def test_markdown_has_users_text_only_in_code(hostile_payloads, service, field):
    for payload in hostile_payloads(service):
        outside = re.sub(r"^```\n[^`]*\n```$|` [^`\n]* `", "", payload[field], flags=re.MULTILINE)
        heading, *links = filter(None, outside.splitlines())
        assert re.fullmatch(r"\*\*[\w ,]+\*\* in ", heading)
        for link in links:
            assert re.fullmatch(r"\[[\w ]+\]\(http://127\.0\.0\.1:8000/[\w/%]+\)", link)


def test_discord_is_told_to_mention_nobody_and_to_confirm(add_channel, receiver):
    queue_test(add_channel("discord", url=f"{receiver.url}?thread_id=7"))
    send()
    (request,) = receiver.requests
    assert request.path.endswith("?thread_id=7&wait=true")
    assert (request.json["allowed_mentions"], request.json["flags"]) == ({"parse": []}, 4)


def test_teams_gets_users_text_only_in_text_runs(hostile_payloads):
    for payload in hostile_payloads("teams"):
        assert {node["type"] for node in nodes(payload) if "text" in node} == {"TextRun"}
        assert not any("{{" in text for text in texts(payload))
        assert not any("entities" in node for node in nodes(payload))


@pytest.mark.parametrize("character", ["&", "😀", '"', "`"])
@pytest.mark.parametrize(("items", "lines"), [(1, 8), (5, 1)])
@pytest.mark.parametrize(
    ("service", "limit"),
    [("slack", 3000), ("discord", 2000), ("teams", 3000), ("mattermost", 4000)],
)
def test_the_longest_message_fits_and_keeps_its_link(service, limit, items, lines, character):
    long, url = character * 2000, "https://crashes.example.com/issues/1/"
    message = Message("Spike", character * 100, [Item(long, [long] * lines, url)] * items)
    body = chat.body(service, message)
    assert len(body.encode()) <= 28_000
    assert max(len(text.encode("utf-16-le")) // 2 for text in texts(json.loads(body))) <= limit
    assert body.count(url) == items


def test_a_mail_is_plain_text_with_one_line_for_a_subject(project, issue, add_channel, smtp):
    add_channel("mail")
    Issue.objects.update(title="a\r\nBcc: eve@example.com =?utf-8?q?x?= <b>")
    announce(project, [Alert(Event.REGRESSED, issue, release="2.1")])
    send()
    (mail,) = smtp.received
    title = "APP-1 a Bcc: eve@example.com =?utf-8?q?x?= <b>"
    assert mail.recipients == ["team@example.com"]
    assert mail.subject == f"[Example App] Regression: {title}"
    assert mail.message.get_content_type() == "text/plain"
    assert mail.titles == [title]
    assert "Release: 2.1\n" in mail.text


def test_mail_outlasts_an_outage_but_not_a_refusal(project, add_channel, smtp):
    add_channel("mail")
    add_channel("mail", email="gone@example.com")
    smtp.refusals["gone@example.com"] = "550 No such user"
    smtp.stop()
    announce_issues(project)
    send()
    smtp.start()
    send(after=LATER)
    sent, refused = Delivery.objects.all()
    (mail,) = smtp.received
    assert sent.message_id.hex in mail.message["Message-ID"]
    assert (refused.status, refused.tries) == ("rejected", 2)
    assert "550 No such user" in refused.detail


def test_mail_to_a_person_quotes_and_is_summarised(project, issue, member, smtp):
    tell(project, member, [Alert(Event.MENTIONED, issue, quote="@member look\n\x1b[2Jhere")])
    send()
    tell(project, member, [Alert(Event.ASSIGNED, each) for each in announce_issues(project, 2)])
    send()
    mention, summary = smtp.received
    assert mention.recipients == summary.recipients == [member.email]
    assert "\n> @member look\n>  [2Jhere\n" in mention.text
    assert absolute("account") in mention.text
    assert summary.subject == "[Example App] 2 issues assigned to you"


def test_a_deactivated_account_gets_no_mail(project, issue, member, smtp):
    tell(project, member, [Alert(Event.ASSIGNED, issue)])
    member.is_active = False
    member.save()
    send()
    assert (smtp.received, Delivery.objects.get().status) == ([], "rejected")
