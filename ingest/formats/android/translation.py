"""Apps whose ARM code an x86 device translates as it runs.

Each thread then has two states: the host's, which is mostly inside the translator, and the
guest's, which is the app's own. Newer tombstones list both.
"""

from dataclasses import dataclass, field

from ingest.crash import Crash, Frame, Thread
from ingest.formats.fields.architectures import HOST_TAG, architecture_of_registers


@dataclass(slots=True)
class Guest:
    """The state of the crashed thread, as the translated code sees it."""

    arch: str | None = None
    frames: list[Frame] = field(default_factory=list)
    registers: dict[str, int] = field(default_factory=dict)


def guest_title(thread_title: str) -> str:
    return f"{thread_title}, translated code"


def use_guest(crash: Crash, guest: Guest) -> None:
    """Make the guest's state the crash's, if that is what was running."""
    if not (_was_translating(crash.frames) and any(frame.module for frame in guest.frames)):
        return
    crash.tags[HOST_TAG] = crash.arch or "unknown"
    title = f"{crash.thread_name or 'Crashed thread'}, in the translator"
    if crash.frames:
        crash.threads.insert(0, Thread(title, crash.frames))
    crash.frames, crash.registers, crash.starts_at_top = guest.frames, guest.registers, True
    crash.arch = guest.arch or architecture_of_registers(guest.registers)


def _was_translating(host_frames: list[Frame]) -> bool:
    """A thread keeps its last guest state while it runs the host's own code, such as Java's.

    Translated code itself lies in no file, and the host's stack may end there.
    """
    has_translator = any(frame.is_in_translator for frame in host_frames)
    return has_translator or not any(frame.module for frame in host_frames)
