import re
from io import StringIO

import pytest
from django.contrib.auth.models import AbstractUser
from django.contrib.auth.tokens import default_token_generator
from django.core.management import CommandError, call_command
from django.test import Client

from crashboard.accounts import password_links, roles
from tests.conftest import PASSWORD
from tests.support.servers import free_port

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


def works(link):
    return DEAD not in Client().get(link, follow=True).text


def printed_link(username):
    call_command("passwordlink", username, stdout=(printed := StringIO()))
    return printed.getvalue().strip()


def test_reactivating_revives_no_link(admin, member):
    link = printed_link("member")
    roles.set_active(member, False)
    roles.set_active(member, True)
    assert not works(link)
    assert works(printed_link("member"))


def test_a_new_link_ends_the_old_one_however_either_was_made(
    client, signed_in, admin, member, settings, mailoutbox
):
    def shown():
        return (
            signed_in(admin).post(f"/users/{member.pk}/link/", follow=True).context["link"]["url"]
        )

    def mailed():
        return re.search(r"http\S+", mailoutbox[-1].body)[0]

    links = [printed_link("member"), shown()]
    assert [works(link) for link in links] == [False, True]
    settings.CRASHBOARD_MAIL_IS_SET_UP = True
    client.post("/password/reset/", {"email": member.email})
    links.append(mailed())
    assert [works(link) for link in links] == [False, False, True]
    links += [shown(), mailed()]
    assert [works(link) for link in links] == [False, False, False, True, True]
    printed_link("member")
    assert not any(works(link) for link in links)


def test_a_form_that_was_opened_with_an_ended_link_sets_nothing(client, member):
    form = client.get(printed_link("member")).url
    printed_link("member")
    assert DEAD in client.post(form, NEW).text


@pytest.mark.parametrize("is_set_up", [False, True])
def test_a_reset_mail_that_does_not_go_out_ends_no_link(client, member, settings, is_set_up):
    settings.CRASHBOARD_MAIL_IS_SET_UP = is_set_up
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    link = printed_link("member")
    client.post("/password/reset/", {"email": member.email})
    assert works(link)


def test_sessions_and_links_from_before_the_salts_still_hold(member):
    assert member.get_session_auth_hash() == AbstractUser.get_session_auth_hash(member)
    assert password_links.tokens.check_token(member, default_token_generator.make_token(member))
