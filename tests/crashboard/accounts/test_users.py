import pytest
from django.test import Client

from crashboard.accounts.models import Scope, User
from tests.conftest import PASSWORD
from tests.support.pages import query_count
from tests.support.servers import free_port

NEWCOMER = {"username": "newcomer", "email": "new@example.com", "role": "viewer"}


@pytest.fixture
def client(signed_in, admin):
    return signed_in(admin)


def test_a_new_user_sets_a_password_with_no_mail_set_up(client, mailoutbox):
    page = client.post("/users/", NEWCOMER, follow=True)
    assert "no mail was sent" in page.text
    assert mailoutbox == []
    assert not User.objects.get(username="newcomer").has_usable_password()

    theirs = Client()
    form = theirs.get(page.context["link"]["url"]).url
    theirs.post(form, {"new_password1": "a new phrase", "new_password2": "a new phrase"})
    assert "Signed in as newcomer, with the role viewer" in theirs.get("/account/").text
    assert "link" not in client.get("/users/").context


def test_the_link_is_mailed_where_that_is_set_up(client, settings, mailoutbox):
    settings.CRASHBOARD_MAIL_IS_SET_UP = True
    assert "It was mailed to new@example.com" in client.post("/users/", NEWCOMER, follow=True).text
    assert [mail.subject for mail in mailoutbox] == ["Set your Crashboard password"]


def test_a_mail_server_that_is_down_leaves_the_link_to_the_admin(client, settings):
    settings.CRASHBOARD_MAIL_IS_SET_UP = True
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    page = client.post("/users/", NEWCOMER, follow=True)
    assert "The mail server did not take it" in page.text
    assert page.context["link"]["url"] in page.text


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"username": "ADMIN"}, "There is a user admin already"),
        ({"username": "two words"}, "Enter a valid username"),
        ({"username": "a\0"}, "Null characters"),
        ({"email": "a@example.com\nBcc: b@example.com"}, "valid email address"),
        ({"role": "owner"}, "Select a valid choice"),
    ],
)
def test_a_refused_user_names_the_cause(client, fields, message):
    assert message in client.post("/users/", NEWCOMER | fields).text
    assert User.objects.count() == 1


def test_a_new_role_holds_in_a_running_session(client, signed_in, member):
    theirs = signed_in(member)
    assert theirs.get("/users/").status_code == 403
    client.post(f"/users/{member.pk}/role/", {"role": "admin"})
    assert theirs.get("/users/").status_code == 200
    refused = client.post(f"/users/{member.pk}/role/", {"role": "owner"}, follow=True)
    assert "must be one of admin, member, viewer" in refused.text


def test_demoting_a_superuser_takes_the_powers(client):
    root = User.objects.create_superuser("root", password="a long phrase")
    client.post(f"/users/{root.pk}/role/", {"role": "viewer"})
    root.refresh_from_db()
    assert root.scopes == {Scope.READ}


def test_deactivating_signs_out_and_can_be_undone(client, signed_in, member):
    theirs = signed_in(member)
    client.post(f"/users/{member.pk}/deactivate/")
    assert theirs.get("/account/").status_code == 302
    client.post(f"/users/{member.pk}/activate/")
    assert theirs.get("/account/").status_code == 302
    theirs.post("/login/", {"username": "member", "password": PASSWORD})
    assert theirs.get("/account/").status_code == 200
    client.post(f"/users/{member.pk}/activate/")  # again, from a stale page
    assert theirs.get("/account/").status_code == 200


def test_reactivating_someone_who_was_deactivated_elsewhere_revives_no_session(
    client, signed_in, member
):
    theirs = signed_in(member)
    User.objects.filter(pk=member.pk).update(is_active=False)
    client.post(f"/users/{member.pk}/activate/")
    assert theirs.get("/account/").status_code == 302


@pytest.mark.parametrize("action", ["role", "deactivate"])
def test_the_last_admin_who_can_sign_in_stays(client, admin, member, action):
    User.objects.create_user("invited", role="admin")
    User.objects.create_user("former", password="a long phrase", role="admin", is_active=False)
    url, fields = f"/users/{admin.pk}/{action}/", {"role": "member"}
    assert "admin is the last admin" in client.post(url, fields, follow=True).text
    assert client.get("/users/").status_code == 200

    client.post(f"/users/{member.pk}/role/", {"role": "admin"})
    client.post(url, fields)
    assert client.get("/users/").status_code in {302, 403}


def test_a_huge_id_is_not_found(client):
    assert client.post(f"/users/{10**30}/deactivate/").status_code == 404


def test_queries_do_not_grow_with_users(client):
    few = query_count(client, "/users/")
    User.objects.bulk_create(User(username=f"user{number}") for number in range(9))
    assert query_count(client, "/users/") == few
