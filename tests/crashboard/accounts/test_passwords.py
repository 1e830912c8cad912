import re
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from crashboard.accounts import password_links, roles
from tests.conftest import PASSWORD

NEW = {"new_password1": "a new phrase", "new_password2": "a new phrase"}
DEAD = "This link no longer works"


@pytest.fixture
def with_mail(settings):
    settings.CRASHBOARD_MAIL_IS_SET_UP = True
    settings.CRASHBOARD_URL = "https://crashes.example.com"


def test_a_reset_link_has_the_public_address_and_works_once(client, member, with_mail, mailoutbox):
    client.post("/password/reset/", {"email": "MEMBER@example.com"}, HTTP_HOST="localhost")
    (mail,) = mailoutbox
    assert mail.to == ["member@example.com"]
    link = re.search(r"https://crashes\.example\.com(/\S+)", mail.body)[1]

    assert client.post(client.get(link).url, NEW).url == "/"
    assert client.get("/account/").status_code == 200
    member.refresh_from_db()
    assert member.check_password("a new phrase")
    assert DEAD in Client().get(link, follow=True).text


def test_an_unknown_address_gets_the_same_page_and_no_mail(client, db, with_mail, mailoutbox):
    assert "Check your mail" in client.post("/password/reset/", {"email": "x@example.com"}).text
    assert mailoutbox == []


def test_reset_mail_is_throttled(client, member, with_mail, mailoutbox):
    answers = [client.post("/password/reset/", {"email": member.email}) for _ in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert answers[-1].has_header("Retry-After")
    assert len(mailoutbox) == 3


def test_without_mail_the_page_names_the_other_ways(client, db):
    page = client.get("/password/reset/").text
    assert "crashboard passwordlink USERNAME" in page
    assert "Send a link" not in page


def test_the_command_prints_a_working_link(client, member):
    call_command("passwordlink", "member", stdout=(printed := StringIO()))
    assert "Set your password" in client.get(printed.getvalue().strip(), follow=True).text
    with pytest.raises(CommandError, match="no active user 'nobody'"):
        call_command("passwordlink", "nobody")


def test_deactivating_ends_links_and_reset_mail(client, admin, member, with_mail, mailoutbox):
    link = password_links.password_link(member)
    roles.set_active(member, False)
    assert DEAD in client.get(link, follow=True).text
    client.post("/password/reset/", {"email": member.email})
    assert mailoutbox == []


@pytest.mark.parametrize("path", ["MQ/1-x", "%00/%00", "OTk5OTk5OTk5OTk5OTk5OTk5OTk5OTk5/1-x"])
def test_a_damaged_link_says_so(client, member, path):
    assert DEAD in client.get(f"/password/{path}/").text


def test_changing_the_password_ends_the_other_sessions(signed_in, viewer):
    here, there = signed_in(viewer), signed_in(viewer)
    here.post("/account/", {"form": "password", "old_password": PASSWORD, **NEW})
    assert here.get("/account/").status_code == 200
    assert there.get("/account/").status_code == 302


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"old_password": "wrong"}, "not your current password"),
        ({"new_password2": "another"}, "didn’t match"),
        ({"new_password1": "password", "new_password2": "password"}, "too common"),
    ],
)
def test_a_refused_change_names_the_cause(signed_in, viewer, fields, message):
    sent = {"form": "password", "old_password": PASSWORD, **NEW, **fields}
    assert message in signed_in(viewer).post("/account/", sent).text
    viewer.refresh_from_db()
    assert viewer.check_password(PASSWORD)
