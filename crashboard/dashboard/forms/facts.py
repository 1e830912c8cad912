"""Fields for what a person says of a crash. They are stricter than the API."""

import re
from collections.abc import Iterable
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone

from crashboard.dashboard.templatetags.ui import exact
from ingest.formats.fields import os_spellings
from ingest.formats.fields.os_releases import is_release
from ingest.formats.fields.os_versions import ANDROID, with_beta
from ingest.uploads import metadata
from ingest.versions import version_key

# "16", "26.4.1"
_PLAUSIBLE_NUMBER = re.compile(r"[1-9][0-9]?(?:\.[0-9]{1,3}){0,2}")


class FactField(forms.CharField):
    """An optional fact, whose errors are worded to stand under its label."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)

    def clean(self, value: Any) -> str:
        return metadata.clean_text("This text", super().clean(value))


def clean_time(text: str) -> str:
    """Take a time as the pages print it for this user, or as ISO 8601."""
    if moment := metadata.read_time(text, timezone.get_current_timezone()):
        return moment.isoformat()
    example = exact(timezone.now())
    raise ValidationError(f"The time must look like {example}, or end in an offset such as +02:00.")


def clean_os_name(text: str, seen: Iterable[str]) -> str:
    """Take an OS that Crashboard knows, or one of those `seen` in the project."""
    if not text:
        return ""
    names = {name.lower(): name for name in seen if name} | os_spellings.OS_NAMES
    if text.lower() not in names:
        choices = ", ".join(sorted(set(names.values()), key=str.lower))
        raise ValidationError(f"“{text}” is not a known OS. Enter one of {choices}.")
    return names[text.lower()]


def clean_os_version(text: str, os_name: str = "") -> str:
    """Refuse what is no version of `os_name`, or of any OS, and spell out the rest.

    The result names the OS where the text does, so "API 34" becomes "Android 14".
    """
    os_name = os_spellings.usual_name(os_name)
    written = os_spellings.read_version(text, os_name)
    if written is None:
        if text and not (_has_free_versions(os_name) and text[0].isdecimal()):
            raise ValidationError(_not_understood(text, os_name))
        return text
    _check_number(written.version, written.name or os_name)
    number = os_spellings.with_minor(written.name or os_name, written.version)
    version = with_beta(number, written.beta, written.beta_number)
    build = f"({written.build})" if written.build else ""
    return f"{written.name} {version} {build}".strip()


def of_other_os(text: str, its_os: str, os_name: str) -> str:
    return f"“{text}” is a version of {its_os}, but the OS is {os_name}."


def _has_free_versions(os_name: str) -> bool:
    """Linux, or an OS that Crashboard does not know, may have a version such as 6.1.0-13."""
    return os_name == "Linux" or (bool(os_name) and os_name not in os_spellings.OS_NAMES.values())


def _not_understood(text: str, os_name: str) -> str:
    if of_any_os := os_spellings.read_version(text):
        return of_other_os(text, of_any_os.name, os_name)
    return f"“{text}” is not an OS version. Enter one such as 16, API 34, 26.4 or 26.5 beta 2."


def _check_number(version: str, os_name: str) -> None:
    if not version[0].isdecimal() or _has_free_versions(os_name):
        return
    numbers = version_key(version).release
    if _PLAUSIBLE_NUMBER.fullmatch(version) and is_release(os_name, numbers, timezone.now().year):
        return
    message = f"{os_name} has no version {version}." if os_name else f"{version} is no OS version."
    if os_name in ("", ANDROID) and os_spellings.read_version(f"API {version}"):
        message += f" For an API level, enter “API {version}”."
    raise ValidationError(message)
