"""Turning CRASHBOARD_STORAGE_URL into the options of django-storages' S3 backend."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from django.core.exceptions import ImproperlyConfigured

from crashboard.config.values import SWITCH_WORDS, parse_number, parse_switch
from symbols.base.units import MB

SWITCHES = {"file_overwrite", "gzip", "querystring_auth", "use_ssl", "use_threads"}
NUMBERS = {"max_memory_size", "querystring_expire"}
CHOICES = {
    "addressing_style": ("auto", "path", "virtual"),
    "signature_version": ("s3", "s3v4", "v4"),
}
TEXTS = {
    "access_key",
    "bucket_name",
    "cloudfront_key",
    "cloudfront_key_id",
    "custom_domain",
    "default_acl",
    "file_name_charset",
    "location",
    "region_name",
    "secret_key",
    "security_token",
    "session_profile",
    "url_protocol",
}
OTHERS = {"endpoint_url", "gzip_content_types", "proxies", "verify"}
OPTIONS = sorted({*SWITCHES, *NUMBERS, *CHOICES, *TEXTS, *OTHERS})


def s3_options(url: str) -> dict[str, Any]:
    bucket = urlsplit(url)
    if bucket.scheme != "s3" or not bucket.netloc:
        raise ImproperlyConfigured("CRASHBOARD_STORAGE_URL must look like s3://bucket/prefix.")
    if not find_spec("storages"):
        raise ImproperlyConfigured("CRASHBOARD_STORAGE_URL needs Crashboard's extra [s3].")
    options: dict[str, Any] = {
        "bucket_name": bucket.netloc,
        "location": bucket.path.strip("/"),
        # Downloads spill to disk beyond this size; the default holds them all in memory.
        "max_memory_size": 8 * MB,
    }
    for name, text in parse_qsl(bucket.query):
        options[name] = _parse_option(name, text)
    options["client_config"] = _client_config(options)
    return options


def _client_config(options: dict[str, Any]) -> object:
    """Given a client configuration, django-storages ignores the options that belong in one."""
    from botocore.config import Config

    style = options.get("addressing_style")
    return Config(
        s3={"addressing_style": style} if style else None,
        signature_version=options.get("signature_version"),
        proxies=options.get("proxies"),
        # With the default timeouts, a storage that is down would tie up every web thread.
        connect_timeout=3,
        read_timeout=30,
        retries={"mode": "standard", "total_max_attempts": 2},
    )


def _parse_option(name: str, text: str) -> object:
    label = f"{name} in CRASHBOARD_STORAGE_URL"
    if name in SWITCHES:
        return parse_switch(label, text)
    if name in NUMBERS:
        return parse_number(label, text)
    if name in CHOICES:
        return _choice(label, text, CHOICES[name])
    if name in TEXTS:
        return text
    match name:
        case "endpoint_url":
            return _web_address(label, text)
        case "gzip_content_types":
            return text.split(",")
        case "proxies":
            return dict.fromkeys(("http", "https"), _web_address(label, text))
        case "verify":
            return _switch_or_certificates(label, text)
    raise ImproperlyConfigured(
        f"CRASHBOARD_STORAGE_URL has no option {name!r}. It takes {', '.join(OPTIONS)}."
    )


def _choice(label: str, text: str, choices: tuple[str, ...]) -> str:
    if text not in choices:
        raise ImproperlyConfigured(f"{label} must be one of {', '.join(choices)}; not {text!r}.")
    return text


def _web_address(label: str, text: str) -> str:
    if not text.lower().startswith(("http://", "https://")):
        raise ImproperlyConfigured(f"{label} must start with http:// or https://.")
    return text


def _switch_or_certificates(label: str, text: str) -> bool | str:
    if text.lower() in SWITCH_WORDS:
        return parse_switch(label, text)
    if not Path(text).exists():
        raise ImproperlyConfigured(
            f"{label} must be true, false or a file of certificates. There is no file {text!r}."
        )
    return text
