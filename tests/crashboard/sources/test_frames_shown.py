"""Source in the API and on pages, from a real build, and the places that it must stay out of."""

import html
import json
import re
from datetime import timedelta
from ipaddress import ip_network

import pytest
from django.core.management import call_command
from django.utils import timezone

from crashboard.accounts.models import Scope
from crashboard.alerts.announce import Alert, announce
from crashboard.alerts.messages import chat
from crashboard.alerts.models import CHANNEL_EVENTS, Event
from crashboard.digests import tasks
from crashboard.digests.models import Subscription
from tests.support import pasting, sourced_app
from tests.support.alerts import send
from tests.support.builds import add_builds
from tests.support.crashes import crash, settle, tombstone
from tests.support.pages import query_count
from tests.support.receiver import Receiver
from tests.support.sourced_app import (
    IN_FAILED_CHECK,
    IN_OWN_HEADER,
    IN_STD_VECTOR,
    connect,
    place_of,
    url_of,
)

#: It stands in a comment near the fault, so only source can bring it into an answer.
SECRET = "every inner loop"


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    return sourced_app.build(tmp_path_factory.mktemp("shop"))


@pytest.fixture
def app(compiled, db):
    add_builds(compiled.library)
    return compiled


def own_line(call):
    source = call["source"]
    return source["lines"][call["line"] - source["first_line"]].strip()


def marked_lines(page, state):
    """List the marked line of each excerpt that stands under its frame and is open, or folded."""
    under_frame = re.search(r'<div class="top-source.*?</div>', page, re.DOTALL)[0]
    pattern = rf'<details class="source-box"{state}>.*?aria-current="true">([^\n]*)'
    marked = re.findall(pattern, under_frame, re.DOTALL)
    return [html.unescape(re.sub("<.*?>", "", line)).strip() for line in marked]


def test_source_that_arrives_after_the_crash_shows_at_once(project, app, with_token):
    url = f"/api/v1/crashes/{crash(project, app.crash(*IN_OWN_HEADER)).pk}/"
    reader = with_token(Scope.READ)
    assert [frame["source"] for frame in reader.get(url).json()["frames"]] == [None] * 3

    connect(project, app, with_lines=False)
    link = {"url": url_of("logits.value_at"), "first_line": None, "lines": None}
    assert reader.get(url).json()["frames"][0]["source"] == link

    connect(project, app, with_links=False)
    top, caller, _ = reader.get(url).json()["frames"]
    assert own_line(top["inlined"][0]) == "return values[index];"
    assert top["inlined"][0]["source"]["url"] == url_of("return values[index]")
    assert own_line(top) == "const float logit = logits.value_at(token);"
    assert own_line(caller) == "return score(input, token) + width;"


def test_lines_need_no_repository_and_leave_out_the_standard_library(project, app, with_token):
    connect(project, app, with_links=False)
    stored = crash(project, app.crash(*IN_STD_VECTOR))
    reader = with_token(Scope.READ)
    (listed,) = reader.get(f"/api/v1/issues/{stored.issue_id}/crashes/").json()["results"]
    (uploaded,) = reader.get(f"/api/v1/uploads/{stored.upload_id}/").json()["crashes"]
    assert listed["frames"] == uploaded["frames"]
    top = listed["frames"][0]
    assert [call["source"] for call in top["inlined"]] == [None]
    assert top["source"]["url"] is None
    assert own_line(top) == "const int size = tensor.shape.at(axis);"


def test_other_threads_have_links(project, app, with_token, signed_in, viewer):
    connect(project, app)
    other = (
        "--- --- --- --- --- --- --- --- --- --- --- --- --- --- --- ---\n"
        "pid: 7, tid: 8, name: worker  >>> com.example.app <<<\n"
        f"backtrace:\n      #00 pc {app.frame('= dimension(input')}\n"
    )
    stored = crash(project, app.crash(*IN_OWN_HEADER, pid=7) + other)
    (thread,) = with_token(Scope.READ).get(f"/api/v1/crashes/{stored.pk}/").json()["threads"]
    link = url_of("= dimension(input")
    assert thread["frames"][0]["source"] == {"url": link, "first_line": None, "lines": None}
    assert f'href="{link}"' in signed_in(viewer).get(f"/crashes/{stored.pk}/threads/").text


def test_a_list_of_crashes_takes_no_query_for_each(project, app, with_token):
    connect(project, app)
    url = f"/api/v1/issues/{crash(project, app.crash(*IN_OWN_HEADER)).issue_id}/crashes/"
    reader = with_token(Scope.READ)
    reader.get(url)
    for_one = query_count(reader, url)
    for _ in range(4):
        crash(project, app.crash(*IN_OWN_HEADER))
    assert query_count(reader, url) == for_one


def test_a_token_that_cannot_read_sees_no_source(project, app, with_token):
    connect(project, app)
    stored = crash(project, app.crash(*IN_OWN_HEADER))
    url, change = f"/api/v1/crashes/{stored.pk}/", {"device": "husky"}
    answer = with_token(Scope.WRITE).patch(url, change, "application/json")
    assert [frame["source"] for frame in answer.json()["frames"]] == [None] * 3
    assert SECRET not in answer.text
    assert SECRET in with_token(Scope.WRITE, Scope.READ).patch(url, change, "application/json").text


def test_symbolicate_with_no_server_has_the_key(compiled, tmp_path, capsys):
    (tmp_path / "crash.txt").write_text(compiled.crash(*IN_OWN_HEADER))
    call_command("symbolicate", tmp_path / "crash.txt", "--symbols", compiled.library, "--json")
    top = json.loads(capsys.readouterr().out)[0]["crashes"][0]["frames"][0]
    assert (top["file"], top["line"]) == place_of("logits.value_at")
    assert top["source"] is top["inlined"][0]["source"] is None


@pytest.mark.parametrize(
    ("stack", "opened", "folded"),
    [
        (IN_OWN_HEADER, "return values[index];", ["const float logit = logits.value_at(token);"]),
        (IN_STD_VECTOR, "const int size = tensor.shape.at(axis);", []),
        (IN_FAILED_CHECK, 'check_failed("token >= 0");', []),
    ],
)
def test_pages_open_the_lines_of_the_fault(project, app, signed_in, member, stack, opened, folded):
    connect(project, app)
    browser = signed_in(member)
    previewed = pasting.preview(browser, text=app.crash(*stack))
    stored = crash(project, app.crash(*stack))
    for page in previewed, browser.get(f"/issues/{stored.issue_id}/").text:
        assert marked_lines(page, " open") == [opened]
        assert marked_lines(page, "") == folded
        assert f'href="{url_of("return shop::run")}"' in page


def test_compared_stacks_have_links(project, app, signed_in, viewer, no_joining):
    connect(project, app)
    old, new = (crash(project, app.crash(*stack)) for stack in (IN_OWN_HEADER, IN_STD_VECTOR))
    url = f"/issues/{old.issue_id}/compare/{new.issue_id}/"
    page = signed_in(viewer).get(url, follow=True).text
    assert f'href="{url_of("return values[index]")}"' in page
    assert f'href="{url_of("tensor.shape.at")}"' in page


def test_only_those_who_can_send_source_are_told_how(project, app, signed_in, member, viewer):
    def is_told(user, stored):
        return 'id="no-source"' in signed_in(user).get(f"/crashes/{stored.pk}/").text

    stored = crash(project, app.crash(*IN_OWN_HEADER))
    assert is_told(member, stored)
    assert not is_told(viewer, stored)
    assert not is_told(member, crash(project, tombstone("in_no_stored_build")))
    connect(project, app, with_lines=False)
    assert not is_told(member, stored)


def test_source_stays_text_on_a_page(project, app, signed_in, viewer):
    connect(project, app)
    page = signed_in(viewer).get(f"/crashes/{crash(project, app.crash(*IN_STD_VECTOR)).pk}/").text
    assert "&lt;b&gt;not&lt;/b&gt;" in page
    assert "<b>not</b>" not in page


def test_source_never_goes_upstream(project, app, signed_in, admin, with_token):
    connect(project, app)
    issue = crash(project, app.crash(*IN_OWN_HEADER)).issue
    page = signed_in(admin).get(f"/issues/{issue.pk}/").text
    assert SECRET in page
    outgoing = [
        *re.findall(r'data-copy="([^"]*)"', page),
        signed_in(admin).get(f"/issues/{issue.pk}/upstream/").text,
        with_token(Scope.READ).get(f"/api/v1/issues/{issue.pk}/upstream/").text,
        signed_in(admin).get(f"/issues/{issue.pk}/upstream/report.md").text,
    ]
    assert sum("shop::score" in text for text in outgoing) >= 3
    for text in outgoing:
        assert SECRET not in text
        assert sourced_app.COMMIT not in text


def test_source_is_in_no_alert_and_no_digest(project, app, settings, mailoutbox):
    settings.CRASHBOARD_WEBHOOK_NETWORKS = [ip_network("127.0.0.1/32")]
    settings.CRASHBOARD_MAIL_IS_SET_UP = True
    connect(project, app)
    subscription = Subscription.objects.create(project=project, email="team@example.com")
    issue = crash(project, app.crash(*IN_OWN_HEADER)).issue
    settle()
    with Receiver() as receiver:
        project.channels.create(type="mail", email="team@example.com", events=CHANNEL_EVENTS)
        for kind in ("webhook", *chat.SERVICES):
            project.channels.create(type=kind, url=receiver.url, events=CHANNEL_EVENTS)
        announce(project, [Alert(Event.NEW, issue)])
        send(after=timedelta(hours=1))
        outgoing = [request.body.decode() for request in receiver.requests]
    Subscription.objects.filter(pk=subscription.pk).update(next_at=timezone.now())
    tasks.schedule_digests.run()
    tasks.send_digests.run()
    for mail in mailoutbox:
        parts = [part for part in mail.message().walk() if not part.is_multipart()]
        outgoing.append(" ".join(part.get_payload(decode=True).decode() for part in parts))

    assert len(outgoing) == len(chat.SERVICES) + 3
    for text in outgoing:
        assert "value_at" in text.replace("\\", "")
        assert SECRET not in text
        assert "values[index]" not in text
