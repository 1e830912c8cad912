import pytest
from django.core.exceptions import ImproperlyConfigured

from crashboard.accounts.models import Role
from crashboard.config import oidc
from tests.support.servers import Installation

ISSUER = "https://login.example.com/realms/team"


def read(**changes):
    values = {"ISSUER": ISSUER, "CLIENT_ID": "crashboard", "CLIENT_SECRET": "hunter2"} | changes
    return oidc.read({f"CRASHBOARD_OIDC_{name}": value for name, value in values.items()})


def test_empty_settings_are_none():
    assert read(ISSUER="", CLIENT_ID="", CLIENT_SECRET=" ") is None


def test_newcomers_are_viewers_unless_another_role_is_named():
    assert read().default_role == "viewer"
    assert [read(DEFAULT_ROLE=role.label).default_role for role in Role] == Role.values


def test_a_debug_page_does_not_show_the_secret():
    assert "hunter2" not in repr(read())


@pytest.mark.parametrize("ending", ["", "/", "\r\n", "/.well-known/openid-configuration"])
def test_an_issuer_is_the_same_however_it_was_copied(ending):
    assert read(ISSUER=ISSUER + ending).issuer == ISSUER


def test_domains_are_read_as_people_write_them():
    domains = read(ALLOWED_DOMAINS="Example.COM, @eu.example.com example.org,").allowed_domains
    assert domains == ("example.com", "eu.example.com", "example.org")


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("ISSUER", "", "must be set too"),
        ("CLIENT_ID", "", "must be set too"),
        ("CLIENT_SECRET", "", "must be set too"),
        ("ISSUER", "login.example.com", "must look like"),
        ("ISSUER", "http://login.example.com", "must look like"),
        ("ISSUER", "https://login.example.com:port", "must look like"),
        ("ISSUER", "https://me:hunter2@login.example.com", "must look like"),
        ("ISSUER", "https://[login", "must look like"),
        ("ALLOWED_DOMAINS", "*.example.com", "must list whole domains"),
        ("ALLOWED_DOMAINS", "ada@example.com", "must list whole domains"),
        ("ALLOWED_DOMAINS", ",", "must list whole domains"),
        ("ALLOWED_DOMAIN", "example.com", "is no setting"),
        ("DEFAULT_ROLE", "owner", "must be one of"),
    ],
)
def test_a_bad_setting_is_named(name, value, cause):
    with pytest.raises(ImproperlyConfigured, match=f"^CRASHBOARD_OIDC_{name} {cause}") as raised:
        read(**{name: value})
    assert "hunter2" not in str(raised.value)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(oidc, "find_spec", lambda name: None)
    with pytest.raises(ImproperlyConfigured, match=r"extra \[oidc\]"):
        read()


def test_without_the_settings_nothing_of_it_is_loaded(tmp_path):
    serve_a_page = (
        "import sys, django.test, crashboard.wsgi\n"
        "print(django.test.Client().get('/login/', SERVER_NAME='localhost').status_code)\n"
        "print([m for m in sys.modules if m.startswith(('allauth', 'jwt', 'crashboard.accounts.sso'))])"
    )
    assert Installation(tmp_path).python(serve_a_page).split() == ["200", "[]"]
