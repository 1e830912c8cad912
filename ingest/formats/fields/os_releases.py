"""Which version numbers each OS has had."""

from ingest.formats.fields.os_versions import ANDROID

#: How far a version may be ahead of this year's, since previews come early.
SPARE_VERSIONS = 3
#: Apple's numbers jumped from these to 26.
_LAST_BEFORE_JUMP = {"iOS": 18, "macOS": 15, "tvOS": 18, "watchOS": 11, "visionOS": 2}
_FIRST_AFTER_JUMP = 26
#: Android 12L, and the minor SDK releases that began with 16, are sometimes written with a minor.
_ANDROID_WITHOUT_MINOR = (9, 10, 11, 13, 14, 15)
FIRST_UNDOTTED_ANDROID = 9


def is_release(os_name: str, numbers: tuple[int, ...], year: int) -> bool:
    """Tell whether an OS, or any if `os_name` is "", may have this version by that year."""
    major, minor, patch = (*numbers, 0, 0)[:3]
    if major > _highest_major(os_name, year):
        return False
    if os_name == ANDROID and major >= FIRST_UNDOTTED_ANDROID:
        return not patch and not (minor and major in _ANDROID_WITHOUT_MINOR)
    return not _LAST_BEFORE_JUMP.get(os_name, major) < major < _FIRST_AFTER_JUMP


def _highest_major(os_name: str, year: int) -> int:
    """Android's number grows by one a year, from 16 in 2025. Apple's is that of the next year."""
    return (year - 2009 if os_name == ANDROID else year - 1999) + SPARE_VERSIONS
