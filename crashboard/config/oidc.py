"""Turning the CRASHBOARD_OIDC_ variables into settings for single sign-on."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

PREFIX = "CRASHBOARD_OIDC_"
REQUIRED = ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")
OPTIONAL = ("ALLOWED_DOMAINS", "DEFAULT_ROLE", "NAME")
ROLES = ("viewer", "member", "admin")
LOOPBACK_HOSTS = {"localhost", "127.0.0.1", "::1"}
# example.com
DOMAIN = re.compile(r"[a-z0-9-]+(?:\.[a-z0-9-]+)*")

PROVIDER_ID = "sso"
DISCOVERY_PATH = "/.well-known/openid-configuration"
TIMEOUT_SECONDS = 5
APPS = [
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
]
MIDDLEWARE = ["allauth.account.middleware.AccountMiddleware"]
#: The apps that have tables. Those stay empty, so they may come and go with the settings.
APP_LABELS = {"account", "socialaccount"}


@dataclass(frozen=True)
class SingleSignOn:
    #: Without a final slash.
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    #: Empty allows everyone whom the provider signs in.
    allowed_domains: tuple[str, ...]
    default_role: str
    #: As in "Sign in with Okta".
    name: str


def read(environment: Mapping[str, str]) -> SingleSignOn | None:
    """Return the checked settings, or None if there are none."""
    values = {
        name.removeprefix(PREFIX): value.strip()
        for name, value in environment.items()
        if name.startswith(PREFIX) and value.strip()
    }
    if not values:
        return None
    _check_names(values)
    if not (find_spec("allauth") and find_spec("jwt") and find_spec("requests")):
        raise ImproperlyConfigured(f"{PREFIX}ISSUER needs Crashboard's extra [oidc].")
    return SingleSignOn(
        issuer=_issuer(values["ISSUER"]),
        client_id=values["CLIENT_ID"],
        client_secret=values["CLIENT_SECRET"],
        allowed_domains=_domains(values["ALLOWED_DOMAINS"]) if "ALLOWED_DOMAINS" in values else (),
        default_role=_role(values.get("DEFAULT_ROLE", "viewer")),
        name=values.get("NAME", "single sign-on"),
    )


def allauth_settings(sso: SingleSignOn) -> dict[str, Any]:
    app = {
        "provider_id": PROVIDER_ID,
        "client_id": sso.client_id,
        "secret": sso.client_secret,
        "settings": {"server_url": sso.issuer + DISCOVERY_PATH, "oauth_pkce_enabled": True},
    }
    provider = {"provider_class": "crashboard.accounts.sso.protocol.Provider", "APPS": [app]}
    return {
        "SOCIALACCOUNT_ADAPTER": "crashboard.accounts.sso.protocol.Outcomes",
        "SOCIALACCOUNT_PROVIDERS": {"openid_connect": provider},
        "SOCIALACCOUNT_REQUESTS_TIMEOUT": TIMEOUT_SECONDS,
        "SOCIALACCOUNT_UID_MAX_LENGTH": 255,
        # Otherwise one of its migrations would rewrite every user's address in lower case.
        "ACCOUNT_USER_MODEL_EMAIL_FIELD": None,
    }


def _check_names(values: dict[str, str]) -> None:
    # A misspelt ALLOWED_DOMAINS would let everyone in.
    if unknown := sorted(values.keys() - {*REQUIRED, *OPTIONAL}):
        raise ImproperlyConfigured(
            f"{PREFIX}{unknown[0]} is no setting. "
            f"Those that start with {PREFIX} are {', '.join(REQUIRED + OPTIONAL)}."
        )
    missing = [PREFIX + name for name in REQUIRED if name not in values]
    if missing:
        raise ImproperlyConfigured(
            f"{' and '.join(missing)} must be set too, since {PREFIX}{min(values)} is."
        )


def _issuer(text: str) -> str:
    """Only TLS vouches for the provider's answers, so plain HTTP must not leave the machine."""
    with suppress(ValueError):
        url = urlsplit(text)
        url.port  # noqa: B018  Raises ValueError unless it is a port's number.
        is_safe = url.scheme == "https" or (url.scheme == "http" and url.hostname in LOOPBACK_HOSTS)
        if is_safe and url.hostname and not (url.username or url.query or url.fragment):
            return text.rstrip("/").removesuffix(DISCOVERY_PATH)
    raise ImproperlyConfigured(
        f"{PREFIX}ISSUER must look like https://login.example.com/realms/team. "
        "http:// works only for localhost."
    )


def _domains(text: str) -> tuple[str, ...]:
    domains = tuple(word.removeprefix("@") for word in text.lower().replace(",", " ").split())
    if not domains or not all(DOMAIN.fullmatch(domain) for domain in domains):
        raise ImproperlyConfigured(
            f"{PREFIX}ALLOWED_DOMAINS must list whole domains, such as "
            f"example.com,eu.example.com, not {text!r}."
        )
    return domains


def _role(text: str) -> str:
    if text.lower() not in ROLES:
        raise ImproperlyConfigured(
            f"{PREFIX}DEFAULT_ROLE must be one of {', '.join(ROLES)}, not {text!r}."
        )
    return text.lower()
