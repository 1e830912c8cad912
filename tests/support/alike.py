"""Crashes whose signatures differ though their stacks are alike, for tests of what a join does."""

from tests.support import crashy
from tests.support.crashes import crash, tombstone

CALLERS = ("decode", "load", "play", "start")


def unnamed(address, release, library="libvendor.so"):
    return f"{address:016x}  /data/app/lib/arm64/{library} (BuildId: {release + 1:040x})"


def moved(start, release, library):
    """Three calls in code that each release puts elsewhere, but does not change."""
    return [unnamed(start + 0x1230 * release + 0x8000 * n, release, library) for n in range(3)]


def alike(release, callers=CALLERS, **report):
    """One bug in some release of a stripped library. Any two releases match strongly."""
    return tombstone(*moved(0x51000, release, "libvendor.so"), *callers, **report)


def loosely_alike(release, **report):
    """The same in another library, but reached so differently that two releases only just match."""
    callers = [f"step_{release}_{depth}" for depth in range(4)]
    return tombstone(*moved(0x61000, release, "libdeep.so"), "render", *callers, **report)


def in_crashy(offset=0, function=0, **report):
    """A crash with no names in a function of `crashy.STACK`, which `crashy.UNSTRIPPED` names."""
    start, _ = crashy.PLACES["android-arm64"][function]
    path = f"/data/app/lib/arm64/libcrashy.so (BuildId: {crashy.BUILD_ID})"
    return tombstone(*(f"{pc:016x}  {path}" for pc in [start + offset, *crashy.PCS[3:]]), **report)


def home_of(project, text, **metadata):
    """Store a crash, and return the issue that its signature has apart from joins."""
    return crash(project, text, **metadata).trace.signature.home
