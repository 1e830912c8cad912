"""Crashlytics heads a download with its own fields, and lists threads with no separator."""

import re

from ingest.formats.android.draft import Draft

#: Alternatives of `line_patterns.OPENING`.
OPENINGS = (
    # Thread:
    r"(?P<thread>Thread(?:[ -]#?\d++)?:?$)",
    # # Version: 1.2 (34)
    r"# (?P<export>Application|Version|Date): ",
)
#: A tombstone's names for the fields at the head of a download.
EXPORT_FIELDS = {"Application": "App ID", "Version": "App version", "Date": "Crash time"}
# (draw [/data/app/base.apk!libink.so])
PATH_AFTER_NAME = re.compile(r" \[(?P<path>/[^\s\[\]:]++)\](?=\))")


def matches(draft: Draft) -> bool:
    """Its summary has the fault address: "Crashed: Thread: SIGSEGV  0x0000000000000220"."""
    return " 0x" in draft.header.get("summary", "")


def export_field(name: str, value: str) -> dict[str, str]:
    return {EXPORT_FIELDS[name]: value.partition(" (")[0]}


def start_thread(draft: Draft, heading: str) -> None:
    draft.start_stack(draft.crash.threads, heading.rstrip(":") or "Thread")


def split_off_path(symbol: str) -> tuple[str, str]:
    """Return the library that follows a function's name, or "", and the text without it."""
    match = PATH_AFTER_NAME.search(symbol)
    if not match:
        return "", symbol
    return match["path"], symbol[: match.start()] + symbol[match.end() :]
