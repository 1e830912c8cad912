"""The habits of particular tools that matter when copies are merged, one function each."""

from ingest.crash import Crash, Platform
from ingest.formats.fields.architectures import HOST_TAG
from ingest.formats.fields.frames import name_frame


def is_from_play_console(crash: Crash) -> bool:
    """Play Console prints pid 0, so equal thread ids there do not mean one process."""
    return crash.pid == 0


def is_unity_dump(crash: Crash) -> bool:
    """Unity writes a crash twice, at different times. Its stack starts in its signal handler."""
    return crash.format == "unity"


def has_guest_stack(crash: Crash) -> bool:
    """Under translation, a copy that is cut off may list only the translator's stack."""
    return HOST_TAG in crash.tags


def is_libc_notice(crash: Crash) -> bool:
    """libc logs one "Fatal signal" line ahead of the tombstone."""
    return crash.format == "signal"


def is_repeated_android_header(first: Crash, second: Crash) -> bool:
    """Some device makers print the pid line twice, which starts a second report of one time."""
    if first.format in ("minidump", "sentry-event"):  # These have ids of their own.
        return False
    return first.platform is Platform.ANDROID and first.occurred_at == second.occurred_at


def take_identity_from_ips(crash: Crash, copy: Crash) -> None:
    """The text half of Apple's Translated Report may lack the incident id of its JSON half."""
    if copy.format == "ips" and copy.identity:
        crash.identity = copy.identity


def take_sources_from_ndk_stack(crash: Crash, copy: Crash) -> None:
    """ndk-stack, and tools like it, repeat a stack with the file and line of each frame."""
    for frame, twin in zip(crash.frames, copy.frames, strict=False):
        if twin.line and not frame.line and twin.address == frame.address:
            frame.file, frame.line, frame.inlined = twin.file, twin.line, twin.inlined
            name_frame(frame, frame.raw_function or twin.raw_function, twin.function)
