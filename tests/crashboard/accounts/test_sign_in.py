from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client, RequestFactory

from crashboard.accounts import password_links, throttle
from crashboard.accounts.models import Attempt
from tests.conftest import PASSWORD


def sign_in(client, username="admin", password=PASSWORD, address="127.0.0.1", **fields):
    fields |= {"username": username, "password": password}
    return client.post("/login/", fields, REMOTE_ADDR=address)


def guess(times, username="admin", address="127.0.0.1", client=None):
    return [
        sign_in(client or Client(), username, "wrong", address).status_code for _ in range(times)
    ]


def use_up_the_account(username="admin"):
    for number in range(throttle.PER_ACCOUNT):
        guess(1, username, address=f"10.0.0.{number}")


def test_signing_in_returns_to_the_page_that_was_asked_for(client, admin):
    assert client.get("/account/").url == "/login/?next=/account/"
    assert sign_in(client, next="/account/").url == "/account/"
    assert client.get("/account/").status_code == 200


def test_signing_in_never_leads_to_another_site(client, admin):
    assert sign_in(client, next="https://elsewhere.example/").url == "/"


@pytest.mark.parametrize("username", ["admin", "nobody"])
def test_a_refusal_does_not_tell_whether_the_user_exists(client, admin, username):
    assert "The username or password is wrong" in sign_in(client, username, "wrong").text
    assert guess(5, username) == [200] * 4 + [429]


@pytest.mark.parametrize(
    ("username", "message"),
    [("", "is required"), ("a\0b", "Null characters"), ("x" * 9999, "is wrong")],
    ids=["empty", "nul", "long"],
)
def test_odd_usernames_get_a_message(client, db, username, message):
    assert message in sign_in(client, username).text


def test_signing_out_takes_a_post(signed_in, admin):
    client = signed_in(admin)
    assert client.get("/logout/").status_code == 405
    assert client.post("/logout/").url == "/login/"
    assert client.get("/account/").status_code == 302
    assert client.post("/logout/").url == "/login/"


def test_a_throttled_client_learns_nothing_of_the_password(client, admin):
    assert guess(5) == [200] * 5
    right, wrong = sign_in(client), sign_in(client, password="wrong")
    assert (right.status_code, wrong.status_code) == (429, 429)
    assert 890 < int(right["Retry-After"]) <= 900
    assert "Try again in 15 minutes" in right.text
    assert "password is wrong" not in wrong.text
    assert client.get("/account/").status_code == 302


def test_refused_attempts_do_not_prolong_the_wait(client, admin):
    guess(5)
    Attempt.objects.update(made_at=F("made_at") - timedelta(minutes=14))
    guess(5)
    assert int(sign_in(client)["Retry-After"]) <= 60
    Attempt.objects.update(made_at=F("made_at") - timedelta(minutes=1))
    assert sign_in(client).status_code == 302
    assert not Attempt.objects.exists()


def test_spellings_of_one_name_share_an_allowance(admin):
    guess(5, " ａdmin ")
    assert guess(1) == [429]


def test_right_passwords_cost_nothing(admin):
    assert {sign_in(Client()).status_code for _ in range(7)} == {302}


def test_one_stranger_does_not_lock_out_other_addresses(client, admin):
    guess(40, address="10.0.0.9")
    assert sign_in(client, address="10.0.0.1").status_code == 302


def test_one_address_cannot_try_every_account(client, admin):
    for number in range(throttle.PER_ADDRESS):
        guess(1, f"user{number}")
    assert sign_in(client).status_code == 429


def test_a_known_browser_gets_in_while_strangers_are_throttled(client, admin):
    sign_in(client)
    client.post("/logout/")
    use_up_the_account()
    assert sign_in(Client()).status_code == 429
    assert sign_in(client).status_code == 302


def test_a_known_browser_is_throttled_too(client, admin):
    sign_in(client)
    assert guess(6, client=client) == [200] * 5 + [429]


def test_a_browser_is_known_for_its_own_account_only(client, admin, viewer):
    sign_in(client, "viewer")
    use_up_the_account()
    assert sign_in(client).status_code == 429


def test_a_password_link_works_while_throttled(client, admin):
    use_up_the_account()
    form = client.get(password_links.password_link(admin)).url
    client.post(form, {"new_password1": "a new phrase", "new_password2": "a new phrase"})
    assert client.get("/account/").status_code == 200
    client.post("/logout/")
    assert sign_in(client, password="a new phrase").status_code == 302


@pytest.mark.parametrize(
    ("peer", "forwarded", "client_address"),
    [
        ("10.0.0.2", "", "10.0.0.2/32"),
        ("127.0.0.1", "1.1.1.1, 8.8.4.4", "8.8.4.4/32"),
        ("127.0.0.1", "8.8.4.4, 10.0.0.2", "8.8.4.4/32"),
        ("8.8.4.4", "1.1.1.1", "8.8.4.4/32"),
        ("127.0.0.1", "not an address", "127.0.0.1/32"),
        ("::ffff:8.8.4.4", "", "8.8.4.4/32"),
        ("2a00:1:2:3:4::5", "", "2a00:1:2:3::/64"),
        ("", "", "unknown"),
    ],
)
def test_only_a_private_peer_is_believed_about_the_client(peer, forwarded, client_address):
    request = RequestFactory().get("/", REMOTE_ADDR=peer, headers={"X-Forwarded-For": forwarded})
    assert throttle.client_address(request) == client_address
