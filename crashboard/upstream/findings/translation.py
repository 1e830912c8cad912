"""The finding that a stack shows the translator of an app's ARM code, and not that code."""

from crashboard.upstream.findings.evidence import Finding
from ingest.crash import Crash


def translated_code(crash: Crash) -> Finding | None:
    for position, frame in enumerate(crash.frames):
        if frame.is_in_translator:
            text = (
                "The app's ARM code ran through a translator on an x86 device, and the report "
                "lacks that code's stack. Reproduce it on an ARM device, or with an x86 build."
            )
            return Finding("translated_code", text, True, f"Frame {position} is in {frame.module}.")
    return None
