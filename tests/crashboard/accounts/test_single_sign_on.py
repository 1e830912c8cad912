"""Who is admitted, given a provider's claims. tests/browser has the way there and back."""

from dataclasses import replace

import pytest

from crashboard.accounts import password_links, roles
from crashboard.accounts.models import Identity, Role, User
from crashboard.accounts.sso import admission
from crashboard.accounts.sso.admission import NotAdmittedError, admit
from crashboard.accounts.sso.claims import GOOGLE, person_from
from crashboard.config.oidc import SingleSignOn
from tests.conftest import PASSWORD

pytestmark = pytest.mark.django_db

OPEN = SingleSignOn("https://login.example.com", "id", "secret", (), "viewer", "Example ID")
LIMITED = replace(OPEN, allowed_domains=("example.com",))
ADA = {"email": "ada@example.com"}
VERIFIED = ADA | {"email_verified": True}


def arrive(email="ada@example.com", verified=True, sub="1", sso=OPEN, **claims):
    userinfo = {"email": email, "email_verified": verified, **claims}
    return admit(person_from({"sub": sub}, userinfo), sso)


def refusal(*arguments, **claims):
    before = User.objects.count(), Identity.objects.count()
    with pytest.raises(NotAdmittedError) as raised:
        arrive(*arguments, **claims)
    assert (User.objects.count(), Identity.objects.count()) == before
    return str(raised.value)


@pytest.fixture
def turned_on(settings):
    settings.CRASHBOARD_OIDC = OPEN


@pytest.mark.parametrize(
    ("id_token", "userinfo", "is_verified"),
    [
        pytest.param(VERIFIED, VERIFIED, True, id="both"),
        pytest.param(ADA, VERIFIED, True, id="only in userinfo"),
        pytest.param(VERIFIED, {}, True, id="only in the token"),
        pytest.param({}, ADA | {"email_verified": "true"}, True, id="as text"),
        pytest.param(ADA | {"xms_edov": True}, ADA, True, id="Entra ID"),
        pytest.param(ADA | {"xms_edov": False}, ADA, False, id="Entra ID, another's domain"),
        pytest.param(ADA, ADA, False, id="absent"),
        pytest.param({}, ADA | {"email_verified": False}, False, id="false"),
        pytest.param({}, ADA | {"email_verified": "false"}, False, id="false as text"),
        pytest.param(VERIFIED, ADA | {"email_verified": False}, False, id="contradicted"),
        pytest.param(VERIFIED, {"email": "bo@example.com"}, False, id="of another address"),
        pytest.param({}, {"email_verified": True}, False, id="of no address"),
        pytest.param({"iss": GOOGLE, "hd": "example.com"}, VERIFIED, True, id="Workspace"),
        pytest.param({"iss": GOOGLE}, VERIFIED | {"email": "a@gmail.com"}, True, id="Gmail"),
        pytest.param({"iss": GOOGLE}, VERIFIED, False, id="private Google account"),
    ],
)
def test_when_an_address_counts_as_verified(id_token, userinfo, is_verified):
    assert person_from({"sub": "1"} | id_token, userinfo).is_verified == is_verified


def test_a_newcomer_gets_the_default_role_and_no_password():
    user = arrive(sso=replace(OPEN, default_role="member"))
    assert (user.username, user.email, user.role) == ("ada", "ada@example.com", "member")
    assert not user.has_usable_password()


def test_a_newcomer_whose_name_was_taken_meanwhile_gets_another(monkeypatch):
    arrive("ada@example.org", sub="2")
    free_username, stale = admission._free_username, ["ada"]
    monkeypatch.setattr(
        admission, "_free_username", lambda person: stale.pop() if stale else free_username(person)
    )
    assert arrive().username == "ada2"


def test_a_later_role_is_kept_and_a_new_address_is_the_same_user(admin):
    user = arrive()
    roles.set_role(user, Role.MEMBER)
    again = arrive(admin.email)
    assert (again, again.role, again.email) == (user, "member", "ada@example.com")


def test_the_same_subject_at_another_issuer_is_somebody_else():
    elsewhere = replace(OPEN, issuer="https://login.example.org")
    assert arrive() != arrive("bo@example.com", sso=elsewhere)


def test_a_verified_address_carries_an_account_to_a_new_issuer():
    assert arrive() == arrive(sub="2", sso=replace(OPEN, issuer="https://login.example.org"))


def test_a_verified_address_links_its_account_and_the_password_still_works(admin, client):
    linked = arrive("Admin@EXAMPLE.com")
    assert (linked, linked.role) == (admin, "admin")
    assert client.login(username="admin", password=PASSWORD)


@pytest.mark.parametrize("verified", [False, "false", None])
def test_an_unverified_address_never_takes_over_an_account(admin, verified):
    assert "has not verified" in refusal(admin.email, verified)


def test_an_address_that_only_looks_the_same_takes_nothing_over(admin):
    assert arrive("admın@example.com") != admin


def test_nobody_can_lie_in_wait_with_anothers_address(member, signed_in):
    form = {"form": "profile", "timezone": "UTC", **ADA}
    assert signed_in(member).post("/account/", form).status_code == 302
    impostor = arrive(verified=False, sub="2")
    assert impostor.email == ""
    assert arrive() not in {member, impostor}


def test_people_without_an_address_share_no_account():
    User.objects.create_user("local")
    assert [arrive(None, sub=sub).username for sub in "12"] == ["user", "user2"]


def test_an_address_that_two_accounts_have_links_neither(admin, member):
    twin = User.objects.create_user("twin", member.email.upper())
    assert "Several accounts" in refusal(member.email)
    roles.set_active(twin, False)
    assert arrive(member.email) == member


def test_an_address_that_passed_to_somebody_new_needs_an_admin(admin, signed_in):
    user = arrive()
    assert "ask an admin to unlink it" in refusal(sub="2")
    signed_in(admin).post(f"/users/{user.pk}/unlink/")
    assert arrive(sub="2") == user


def test_a_deactivated_user_stays_out_until_reactivated(admin, member):
    user = arrive()
    for person in (user, member):
        roles.set_active(person, False)
    assert "deactivated" in refusal()
    assert "deactivated" in refusal("new@example.com")
    assert "deactivated" in refusal(sub="2")
    assert "deactivated" in refusal(member.email, sub="3")
    roles.set_active(user, True)
    assert arrive() == user


def test_an_invited_user_needs_no_password_and_their_link_ends(client):
    invited = User.objects.create_user("lovelace", "ada@example.com", role=Role.MEMBER)
    link = password_links.password_link(invited)
    client.force_login(arrive())
    assert "Signed in as lovelace, with the role member" in client.get("/account/").text
    assert "no longer works" in client.get(link, follow=True).text


@pytest.mark.parametrize(
    ("email", "verified", "cause"),
    [
        ("ada@example.com", False, "has not verified"),
        ("ada@eu.example.com", True, "not allowed"),
        ("ada@notexample.com", True, "not allowed"),
        ("ada@example.com.example.org", True, "not allowed"),
        ('"ada@example.com"@example.org', True, "not allowed"),
        ("ada@example.org@example.com", True, "no usable e-mail address"),
        ("example.com", True, "no usable e-mail address"),
        (None, True, "no usable e-mail address"),
    ],
)
def test_domains_are_checked_exactly_and_each_time(email, verified, cause):
    assert cause in refusal(email, verified, sso=LIMITED)
    arrive("Ada@Example.COM", sso=LIMITED)
    assert cause in refusal(email, verified, sso=LIMITED)


@pytest.mark.parametrize(
    ("preferred", "username"),
    [
        ("ADMIN", "ADMIN2"),
        ("a.lovelace@corp.example.com", "a.lovelace"),
        ("Zoë <O'Neil>", "Zoë-O-Neil"),
        ("!?", "ada"),
        ("x" * 300, "x" * 140),
    ],
    ids=["taken", "address", "odd", "unusable", "long"],
)
def test_a_newcomer_gets_a_valid_username_of_their_own(admin, preferred, username):
    user = arrive(preferred_username=preferred)
    user.full_clean()
    assert user.username == username


def test_only_an_admin_opens_a_way_around_the_provider(
    turned_on, settings, admin, client, signed_in, mailoutbox
):
    settings.CRASHBOARD_MAIL_IS_SET_UP = True
    user = arrive()
    assert "have no password here" in signed_in(user).get("/account/").text
    client.post("/password/reset/", ADA)
    assert mailoutbox == []
    signed_in(admin).post(f"/users/{user.pk}/link/")
    assert len(mailoutbox) == 1


def test_once_it_is_turned_off_its_users_can_ask_for_a_password(settings, client, mailoutbox):
    settings.CRASHBOARD_MAIL_IS_SET_UP = True
    arrive()
    client.post("/password/reset/", ADA)
    assert [mail.to for mail in mailoutbox] == [["ada@example.com"]]


def test_an_admin_with_a_password_remains_for_when_the_provider_fails(turned_on, admin):
    roles.set_role(arrive(), Role.ADMIN)
    with pytest.raises(roles.LastAdminError, match="with a password"):
        roles.set_active(admin, False)


def test_the_users_page_says_who_can_enter(turned_on, settings, admin, signed_in):
    arrive()
    page = signed_in(admin).get("/users/").text
    assert "Anyone whom https://login.example.com signs in" in page
    assert "Single sign-on</span>" in page
    assert "No password yet" not in page
    settings.CRASHBOARD_OIDC = LIMITED
    assert "verified address at example.com" in signed_in(admin).get("/users/").text
