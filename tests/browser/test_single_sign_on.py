"""Signing in to a real server through a real provider. Who is admitted is tested with the accounts."""

import base64
import html
import json
import re
import zipfile
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.oidc_provider import CLIENT_SECRET, Provider
from tests.support.servers import Installation, Server, sign_in

START = "/accounts/oidc/sso/login/"
CALLBACK = f"{START}callback/"
DISCOVERY = "/.well-known/openid-configuration"


@pytest.fixture(scope="module")
def server(tmp_path_factory, new_database):
    folder = tmp_path_factory.mktemp("sso")
    server = Server(folder / "data", **new_database())
    with Provider(folder, server.url + CALLBACK) as server.provider:
        server.env |= server.provider.settings | {
            "CRASHBOARD_OIDC_ALLOWED_DOMAINS": "example.com",
            "CRASHBOARD_OIDC_NAME": "Example ID",
        }
        server.provider.set_claims("ada", email="ada@example.com", email_verified=True)
        with server:
            yield server


@pytest.fixture
def provider(server):
    yield server.provider
    server.provider.set_faults({})


@pytest.fixture
def visitor(server):
    with httpx.Client(base_url=server.url, trust_env=False, timeout=90) as client:
        yield client


def visit_provider(visitor, subject="ada", **query):
    """Sign in there. Return the first URL that leads back, without opening it."""
    url = visitor.base_url.join(visitor.get(START, params=query).headers["Location"])
    prompts = iter(["login", "consent"])
    while url.host != visitor.base_url.host:
        if url.path.startswith("/interaction/"):
            answer = {"prompt": next(prompts), "login": subject, "password": "any"}
            response = visitor.post(url, data=answer)
        else:
            response = visitor.get(url)
        url = url.join(response.headers["Location"])
    return url


def single_sign_on(visitor, subject="ada", **query):
    return visitor.get(visit_provider(visitor, subject, **query), follow_redirects=True)


def failure(response):
    assert response.url.path == "/login/"
    return html.unescape(re.search(r"Single sign-on failed\. (.*)</div>", response.text)[1])


def test_chromium_signs_in_and_out(anonymous_page, server):
    page = anonymous_page
    page.goto("/account/?a=1&b=2")
    page.get_by_role("link", name="Sign in with Example ID").click()
    page.get_by_role("link", name="Cancel").click()
    expect(page.get_by_role("alert")).to_contain_text("It was cancelled")

    page.get_by_role("link", name="Sign in with Example ID").click()
    page.fill("[name=login]", "ada")
    page.fill("[name=password]", "any")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()
    expect(page).to_have_url(f"{server.url}/account/?a=1&b=2")
    expect(page.get_by_text("Signed in as ada, with the role viewer.")).to_be_visible()

    page.locator("form[action='/logout/']").evaluate("form => form.requestSubmit()")
    expect(page).to_have_url(f"{server.url}/login/")
    page.goto("/account/")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_the_request_has_pkce_and_the_public_address(server, visitor):
    extra = {"scope": "offline_access", "auth_params": "redirect_uri=https://elsewhere.example/"}
    response = visitor.get(START, params=extra, headers={"Host": "localhost"})
    query = parse_qs(urlsplit(response.headers["Location"]).query)
    assert query["code_challenge_method"] == ["S256"]
    assert query["redirect_uri"] == [server.url + CALLBACK]
    assert set(query["scope"][0].split()) == {"openid", "profile", "email"}


@pytest.mark.parametrize(
    "target", ["https://elsewhere.example/", "//elsewhere.example", "/\\a.example"]
)
def test_signing_in_never_leads_to_another_site(visitor, target):
    assert visitor.get(visit_provider(visitor, next=target)).headers["Location"] == "/"


def test_someone_who_is_not_admitted_is_told_why(provider, visitor):
    provider.set_claims("eve", email="eve@example.com", email_verified="false")
    response = single_sign_on(visitor, "eve", next="/account/")
    assert failure(response) == "The provider has not verified your address eve@example.com."
    assert response.url.params["next"] == "/account/"
    assert visitor.get("/account/").is_redirect


def test_an_answer_works_once_and_only_in_its_browser(server, visitor):
    answer = visit_provider(visitor)
    with httpx.Client(trust_env=False, follow_redirects=True, timeout=90) as other:
        assert "another browser" in failure(other.get(answer))
        assert "another browser" in failure(other.get(server.url + CALLBACK))
    assert visitor.get(answer).headers["Location"] == "/"
    assert "used already" in failure(visitor.get(answer, follow_redirects=True))


def test_a_code_is_no_use_in_another_attempt(visitor):
    answer = visit_provider(visitor)
    other_state = httpx.URL(visitor.get(START).headers["Location"]).params["state"]
    response = visitor.get(answer.copy_set_param("state", other_state), follow_redirects=True)
    assert failure(response) == "The provider gave no token: invalid_grant."


def unsigned_token(**claims):
    parts = [json.dumps(part).encode() for part in ({"alg": "none"}, claims)]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts) + "."


FAULTS = [
    (DISCOVERY, "hang up", "could not be reached"),
    (DISCOVERY, "silence", "did not answer within 5 seconds"),
    (DISCOVERY, {"status": 404}, "answered 404 at http://localhost"),
    (DISCOVERY, {"text": "<h1>Welcome</h1>"}, "is no JSON"),
    (DISCOVERY, {"text": "[]"}, "is no JSON object"),
    (DISCOVERY, {"fields": {"authorization_endpoint": None}}, "has no authorization_endpoint"),
    (DISCOVERY, {"without": ["token_endpoint"]}, "has no token_endpoint"),
    (DISCOVERY, {"fields": {"issuer": "https://old.example"}}, "calls itself https://old.example"),
    ("/token", "hang up", "could not be reached"),
    ("/token", {"status": 401, "fields": {"error": "invalid_client"}}, "_CLIENT_SECRET"),
    ("/token", {"without": ["id_token"]}, "no ID token"),
    ("/token", {"fields": {"id_token": unsigned_token(iss="other")}}, "not valid: Invalid issuer"),
    ("/token", {"text": "7"}, "/token is no JSON object"),
    ("/me", {"text": "null"}, "/me is no JSON object"),
    ("/me", {"status": 500}, "answered 500"),
    ("/me", {"fields": {"sub": "another"}}, "no ID token for this user"),
]


@pytest.mark.parametrize(("path", "fault", "cause"), FAULTS)
def test_a_failing_provider_is_explained(provider, visitor, path, fault, cause):
    provider.set_faults({path: fault})
    assert cause in failure(single_sign_on(visitor))
    assert visitor.get("/account/").is_redirect


def test_passwords_work_when_the_provider_has_gone(server, provider, visitor):
    answer = visit_provider(visitor)
    provider.set_faults({DISCOVERY: "hang up"})
    assert "could not be reached" in failure(visitor.get(answer, follow_redirects=True))
    sign_in(visitor, server.password)
    assert "Signed in as admin" in visitor.get("/account/").text


@pytest.mark.parametrize(
    "page",
    [
        *("login", "signup", "logout", "email", "password/reset", "password/set", "3rdparty"),
        *("3rdparty/signup", "oidc/other/login", "oidc/sso/login/token", "oidc/sso/logout"),
    ],
)
def test_allauths_own_pages_do_not_exist(visitor, page):
    assert visitor.get(f"/accounts/{page}/").status_code == 404


#: Prints every row, with sessions decoded.
DUMP = """
from django.apps import apps
from django.contrib.sessions.models import Session
print([session.get_decoded() for session in Session.objects.all()])
for model in apps.get_models():
    print(model._meta.label, list(model._base_manager.values_list()))
"""


def test_no_secret_or_token_is_stored_or_logged(server, provider, visitor):
    single_sign_on(visitor)
    provider.set_faults({"/token": {"status": 400}})
    assert "gave no token" in failure(single_sign_on(visitor))

    kept = server.python(DUMP) + server.serve.output
    assert "ada@example.com" in kept
    assert "gave no token" in kept
    assert "socialaccount.SocialAccount []" in kept
    assert "account.EmailAddress []" in kept
    assert len(provider.issued_tokens()) >= 4
    assert [secret for secret in (CLIENT_SECRET, *provider.issued_tokens()) if secret in kept] == []


def shape_of(backup):
    manifest = json.loads(zipfile.Path(backup, "manifest.json").read_text())
    return manifest["migrations"], manifest["tables"]


def test_it_can_be_turned_off_and_on_again(server, provider, visitor, tmp_path, new_database):
    provider.set_claims("leaver", email="leaver@example.com", email_verified=True)
    single_sign_on(visitor, "leaver")
    visitor.cookies.clear()
    single_sign_on(visitor, "ada")
    server.run("backup", tmp_path / "on.zip")

    off = Installation(server.data)
    off.env = {name: value for name, value in server.env.items() if "_OIDC_" not in name}
    off.python(
        "from crashboard import installation; installation.prepare()\n"
        "User.objects.get(username='leaver').delete()\n"
        "User.objects.filter(username='admin').update(email='Mixed@Example.com')"
    )
    off.run("backup", tmp_path / "off.zip")
    assert shape_of(tmp_path / "on.zip") == shape_of(tmp_path / "off.zip")

    on = Installation(tmp_path / "on", **new_database(), **provider.settings)
    on.run("restore", tmp_path / "off.zip")
    rows = on.python(DUMP)
    assert f"'{provider.issuer}', 'ada')" in rows
    assert "leaver@" not in rows
    assert "Mixed@Example.com" in rows
