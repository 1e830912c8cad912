"""The version that has a fix, which is either an OS's or a library's."""

import re

from django.utils import timezone

from crashboard.upstream import references
from ingest.formats.fields.os_releases import FIRST_UNDOTTED_ANDROID, is_release
from ingest.formats.fields.os_versions import ANDROID
from ingest.versions import is_plain, normalise, version_key

#: Stands in for the name of a library that nothing names.
UNNAMED_LIBRARY = "library"

# 16    26.6    27.0 beta 2
_OS_VERSION = re.compile(r"[0-9]{1,4}(?:\.[0-9]{1,4}){0,3}(?: beta(?: [0-9]{1,2})?)?")
# b4521    r27c    3f2a9c1    2026-06-15
_TAG = re.compile(r"(?=.*\d)[\w.+-]+", re.ASCII)
#: A lower number is not a version of that OS that still gets fixes. "" is an unknown OS.
_OLDEST_MAJOR = {"Android": 5, "iOS": 9, "macOS": 10, "tvOS": 9, "": 5}


def is_os_version(version: str) -> bool:
    return bool(_OS_VERSION.fullmatch(version))


def could_be_of(os_name: str, version: str) -> bool:
    if not is_os_version(version):
        return False
    numbers = version_key(version).release
    is_recent = numbers[0] >= _OLDEST_MAJOR.get(os_name, 1)
    return is_recent and is_release(os_name, numbers, timezone.now().year)


def is_a_librarys(version: str, reference: str, os_name: str) -> bool:
    """Judge a version that was given without saying whose it is."""
    if not could_be_of(os_name, version):
        return True
    if references.is_with_an_os_vendor(reference):
        return False
    major, *rest = version_key(version).release
    if os_name == ANDROID and major >= FIRST_UNDOTTED_ANDROID and rest:
        return True  # No device reports such a version.
    return bool(references.repository(reference)) and version.count(".") >= 2


def library_version(text: str) -> str | None:
    """Return a library's version, tag or commit as it is stored, or None if the text is none."""
    if is_plain(text):
        return normalise(text)
    return text if _TAG.fullmatch(text) else None


def library_of(reference: str) -> str:
    return references.repository(reference)[:100] or UNNAMED_LIBRARY
