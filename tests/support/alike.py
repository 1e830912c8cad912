"""Crashes whose signatures differ though their stacks are alike, for tests of what a join does."""

from tests.support import crashy
from tests.support.crashes import crash, tombstone

CALLERS = ("decode", "load", "play", "start")


def unnamed(address, release, library="libvendor.so"):
    return f"{address:016x}  /data/app/lib/arm64/{library} (BuildId: {release + 1:040x})"


def alike(release, callers=CALLERS, **report):
    """One bug in some release of a stripped library. Any two releases match strongly."""
    return tombstone(unnamed(0x51000 + 0x1230 * release, release), *callers, **report)


def loosely_alike(release, **report):
    """The same, but so deep in another library that two releases only just match."""
    frames = [
        unnamed(0x61000 + 0x1230 * release + 0x8000 * n, release, "libdeep.so") for n in range(3)
    ]
    return tombstone(*frames, "render", **report)


def in_crashy(offset=0, function=0, **report):
    """A crash with no names in a function of `crashy.STACK`, which `crashy.UNSTRIPPED` names."""
    start, _ = crashy.PLACES["android-arm64"][function]
    path = f"/data/app/lib/arm64/libcrashy.so (BuildId: {crashy.BUILD_ID})"
    return tombstone(*(f"{pc:016x}  {path}" for pc in [start + offset, *crashy.PCS[3:]]), **report)


def home_of(project, text, **metadata):
    """Store a crash, and return the issue that its signature has apart from joins."""
    return crash(project, text, **metadata).trace.signature.home
