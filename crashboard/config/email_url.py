"""Turning EMAIL_URL into Django's mail settings."""

from contextlib import suppress
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

from crashboard.config.values import parse_switch

SCHEMES = {"smtp", "smtp+tls", "smtp+ssl", "smtps"}
SMTP_PORT = 25
SUBMISSION_PORT = 587
TLS_PORT = 465


def mail_settings(text: str) -> dict[str, Any]:
    url = _split(text)
    encryption = _encryption(url)
    is_tls_first = encryption["EMAIL_USE_SSL"]
    may_fall_back = url.scheme == "smtps" and is_tls_first
    return encryption | {
        "EMAIL_BACKEND": "crashboard.digests.mail.smtp_backend.SmtpBackend",
        "EMAIL_HOST": url.hostname or "localhost",
        "EMAIL_PORT": url.port or (TLS_PORT if is_tls_first else SMTP_PORT),
        "EMAIL_HOST_USER": unquote(url.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(url.password or ""),
        # Many programs take smtps:// for STARTTLS, so it also reaches a server that offers that.
        "CRASHBOARD_MAIL_STARTTLS_PORT": (url.port or SMTP_PORT) if may_fall_back else None,
    }


def _split(text: str) -> SplitResult:
    """Check the URL. No error quotes it, because it may hold a password."""
    if text.strip().partition("://")[0].lower() not in SCHEMES:
        raise ImproperlyConfigured(
            "EMAIL_URL must start with smtp://, smtp+tls://, smtp+ssl:// or smtps://."
        )
    with suppress(ValueError):
        url = urlsplit(text.strip())
        url.port  # noqa: B018  Raises ValueError unless it is a port's number.
        # A bare "/", "?" or "#" in the password ends the host's part before its "@".
        if "@" in url.netloc or "@" not in text:
            return url
    raise ImproperlyConfigured(
        "EMAIL_URL must look like smtp+tls://user:password@host:587. "
        "In the user and password, write / as %2F, ? as %3F, # as %23, [ as %5B and ] as %5D."
    )


def _encryption(url: SplitResult) -> dict[str, bool]:
    """Django calls STARTTLS "TLS", and TLS from the first byte "SSL"."""
    scheme = url.scheme
    if scheme == "smtps":
        scheme = "smtp+tls" if url.port in {SMTP_PORT, SUBMISSION_PORT} else "smtp+ssl"
    switches = {"EMAIL_USE_TLS": scheme == "smtp+tls", "EMAIL_USE_SSL": scheme == "smtp+ssl"}

    stated = {}
    for name, text in parse_qsl(url.query):
        if name.upper() in switches:
            stated[name.upper()] = parse_switch(f"{name} in EMAIL_URL", text)
    if all(stated.get(name) for name in switches):
        raise ImproperlyConfigured("EMAIL_URL must not turn on both EMAIL_USE_TLS and _SSL.")
    if any(stated.values()):  # One that the query turns on replaces the scheme's.
        switches = dict.fromkeys(switches, False)
    return switches | stated
