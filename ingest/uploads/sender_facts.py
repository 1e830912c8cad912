"""Which of an upload's fields are meant for one of its crashes."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple, cast

from ingest.crash import Crash, Platform
from ingest.facts import Facts, Metadata
from ingest.formats.fields.devices import platform_of_device
from ingest.formats.fields.os_spellings import with_minor
from ingest.formats.fields.os_versions import ANDROID, APPLE_NAMES

OS_FIELDS = ("os_name", "os_version", "os_build")
# 26.4     17.0.3
DOTTED_VERSION = re.compile(r"(?P<major>\d+)(?:\.0)*\.[1-9][\d.]*")
#: Android 12.1 was the last to have a minor version.
LAST_DOTTED_ANDROID = 12


class Suggestion(NamedTuple):
    """An OS version that the text around a report names."""

    #: Of the file within an archive, and otherwise empty.
    file_name: str
    #: Such as "iOS 26.4 beta 1".
    os_version: str


class UploadMetadata(Metadata, total=False):
    #: The suggestions that the sender confirmed, each as a pair.
    confirmed_os: list[list[str]]


def suggestion_for(crash: Crash, file_name: str) -> Suggestion | None:
    if not crash.suggested_os_version:
        return None
    name = crash.suggested_os_name or crash.os_name or ""
    return Suggestion(file_name, f"{name} {crash.suggested_os_version}".strip())


def is_confirmed(suggestion: Suggestion, metadata: UploadMetadata) -> bool:
    return list(suggestion) in metadata.get("confirmed_os", [])


def metadata_for(crash: Crash, file_name: str, metadata: UploadMetadata) -> Metadata:
    """A confirmed suggestion overrides the upload's OS, which is for crashes of that OS only."""
    own: dict[str, Any] = dict(metadata)
    own.pop("confirmed_os", None)
    without_os = {name: value for name, value in own.items() if name not in OS_FIELDS}
    suggestion = suggestion_for(crash, file_name)
    if suggestion and is_confirmed(suggestion, metadata):
        own = without_os | {"os_version": suggestion.os_version}
    elif own != without_os and not may_have_run_on(crash, stated_facts(metadata)):
        own = without_os
    return cast(Metadata, own)


def fitted_to(crash: Crash, facts: Facts) -> Facts:
    """Adapt what was typed for a batch: drop another platform's device, and 26 is 26.0."""
    platform = platform_of_device(facts.device)
    if not crash.device and platform and not _may_be_from(crash, platform):
        facts = replace(facts, device="")
    if not crash.os_version:
        facts = replace(facts, os_version=with_minor(facts.os_name, facts.os_version))
    return facts


def stated_facts(metadata: Metadata) -> Facts:
    """Return what the fields alone say, in the usual spelling."""
    return Facts().corrected(metadata)


def may_have_run_on(crash: Crash, os: Facts) -> bool:
    """Tell whether the OS is of the crash's family, which even a dump that names no OS shows."""
    if os.os_name in APPLE_NAMES.values():
        return _may_be_from(crash, Platform.APPLE)
    if os.os_name in {ANDROID, "Linux"}:
        return _may_be_from(crash, Platform.ANDROID)
    dotted = DOTTED_VERSION.fullmatch(os.os_version)
    if dotted and crash.platform is Platform.ANDROID:
        return int(dotted["major"]) <= LAST_DOTTED_ANDROID
    return True


def systems_that_fit(version: str, crashes: Iterable[tuple[Crash, Facts]]) -> list[str]:
    """Name each OS that a version may be meant for, if it names none and some crash needs it."""
    os = stated_facts({"os_version": version})
    if os.os_name:
        return []
    fitting = [(crash, facts) for crash, facts in crashes if may_have_run_on(crash, os)]
    if all(crash.os_version for crash, _ in fitting):
        return []
    return sorted({facts.os_name for _, facts in fitting if facts.os_name})


def _may_be_from(crash: Crash, platform: Platform) -> bool:
    if crash.platform:
        return crash.platform is platform
    return platform is not Platform.APPLE or not _has_elf_frames(crash)


def _has_elf_frames(crash: Crash) -> bool:
    return any(frame.module and frame.module.endswith(".so") for frame in crash.frames)
