"""Where in the source a stack's calls are, and which of them are the app's top ones."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby

from crashboard.sources.links import build_of, is_whole_path
from crashboard.upstream.owners.packages import package_of
from crashboard.upstream.repository_paths import is_toolchain
from ingest.crash import Crash, Frame, InlinedCall
from ingest.grouping import Rules, is_system
from ingest.grouping.calls import MACHINERY, after_handlers, blamed_frames, calls_of
from ingest.grouping.rules import Role
from ingest.grouping.scans import without_guesses
from symbols.binaries.source_paths import normalise
from symbols.sources.read import SourceKey

#: How many of the app's frames show their lines.
TOP_FRAMES = 5
#: And of a stack that freed or allocated the memory.
TOP_HEAP_FRAMES = 2
#: So many of them may be a dependency's, which leaves room for the app's call into it.
TOP_DEPENDENCY_FRAMES = 3
#: Of the calls that are inlined in one frame, the innermost ones show theirs.
TOP_INLINED_CALLS = 3
#: Not every file was sent, so this many of the app's frames are tried.
FRAMES_TRIED = 16


@dataclass(frozen=True, slots=True)
class Place:
    """A frame or a call inlined in it, whose build and file are known."""

    frame: Frame
    call: Frame | InlinedCall
    build_id: str
    path: str
    #: Its name is that of a function which reports other code's errors, such as `check_failed`.
    is_helper: bool = False

    @property
    def line(self) -> int:
        """0 for code that the compiler ascribes to no line."""
        return max(self.call.line or 0, 0)

    @property
    def file(self) -> SourceKey:
        return self.build_id, self.path


def places_in(frames: Iterable[Frame]) -> Iterator[Place]:
    for frame in frames:
        for call in frame.calls:
            if place := _place_of(frame, call):
                yield place


def app_places(crash: Crash, rules: Rules) -> list[Place]:
    """List the app's own calls from the fault down, in its first `FRAMES_TRIED` frames."""
    # With each inlined call as a frame of its own, grouping gives one verdict for each.
    stack, flat = [], []
    for frame in blamed_frames(crash):
        for call in frame.calls:
            stack.append((frame, call))
            flat.append(replace(frame, function=call.function, file=call.file, inlined=[]))
    judged = without_guesses(calls_of(replace(crash, frames=flat, exception_frames=[]), rules))
    places = []
    for each in judged[after_handlers(judged) :]:
        if each.role is Role.ROOT:
            break
        place = _place_of(*stack[each.position])
        if place and place.line and each.role not in MACHINERY and not is_system(place.frame):
            places.append(replace(place, is_helper=each.role is Role.PREFIX))
    return list(chain.from_iterable(_by_frame(places)[:FRAMES_TRIED]))


def top_places(places: list[Place], max_frames: int) -> list[Place]:
    """Choose those that show their lines, from the app's places whose lines are stored."""
    chosen: list[Place] = []
    frames = dependency_frames = 0
    for group in _by_frame(places):
        if all(package_of(place.path) for place in group):
            dependency_frames += 1
            if dependency_frames > TOP_DEPENDENCY_FRAMES:
                continue
        *inner, outermost = group
        chosen += [*inner[:TOP_INLINED_CALLS], outermost]
        frames += 1
        if frames == max_frames:
            break
    return chosen


def _by_frame(places: list[Place]) -> list[list[Place]]:
    return [list(group) for _, group in groupby(places, lambda place: id(place.frame))]


def _place_of(frame: Frame, call: Frame | InlinedCall) -> Place | None:
    build_id = build_of(frame)
    if frame.language or not (build_id and call.file):
        return None
    # sentry-cli bundles every file that the debug information names, the toolchain's too.
    if not is_whole_path(frame, call.file) or is_toolchain(normalise(call.file)):
        return None
    return Place(frame, call, build_id, call.file)
