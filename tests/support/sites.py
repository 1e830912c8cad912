"""Crashes at chosen lines of one function, which share an issue."""

from ingest.issues.variants import listing, splitting
from ingest.models import Issue
from tests.support.crashes import crash


def at_line(line, *callers, function="codec::decode", deeper="main_loop", slide=0, callee=""):
    """Write an lldb backtrace with source lines. Each `deeper` function makes another trace."""
    lines = ["* thread #1, stop reason = EXC_BAD_ACCESS (code=1, address=0x10)"]
    if callee:
        lines.append(f"    frame #0: 0x00000001f0001000 libsystem_platform.dylib`{callee} + 16")
    for depth, name in enumerate([function, *(callers or ["Player::play"]), deeper]):
        address = 0x104000000 + slide + 0x1000 * depth + (0 if depth else 4 * line)
        place = f"codec.cpp:{line}:7" if depth == 0 else f"player.cpp:{10 * depth}:3"
        lines.append(f"    frame #{len(lines) - 1}: 0x{address:016x} Engine`{name}() at {place}")
    return "\n".join(lines) + "\n"


def store_lines(project, *lines, **metadata):
    """Store a crash with a trace of its own for each line, and return the last one's issue."""
    for line in lines:
        text = at_line(line, deeper=f"loop_{project.crashes.count()}")
        stored = crash(project, text, **metadata)
    return stored.issue


def variants(issue):
    found = listing.variants_of(issue)
    listing.describe(issue, found)
    return found


def split_off(issue, *words, actor=None):
    """Split off the variants whose titles hold one of these words."""
    ids = [each.id for each in variants(issue) if any(word in each.title for word in words)]
    return splitting.split(issue, ids, actor)


def counts():
    """Map the number of each listed issue to its count."""
    return dict(Issue.objects.live().values_list("number", "count"))
