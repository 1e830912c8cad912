"""The link to each frame's line, and the lines around the app's top frames.

These are looked up whenever a crash is shown, and are no part of it. So what is sent later shows
at once, and nothing that is made from a crash, such as a report for upstream, can hold source.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from crashboard.sources.links import SourceLinks
from crashboard.sources.places import (
    TOP_FRAMES,
    TOP_HEAP_FRAMES,
    Place,
    app_places,
    places_in,
    top_places,
)
from ingest.crash import Crash, Frame, FrameStatus, InlinedCall
from ingest.grouping.calls import blamed_frames
from ingest.models import Project
from symbols.base.text import escaped
from symbols.sources.read import SourceKey, read_sources, split_lines

#: Lines before the frame's own, and as many after it.
CONTEXT_LINES = 5
MAX_LINE_LENGTH = 300


@dataclass(frozen=True, slots=True)
class FrameSource:
    """Has a link, lines, or both."""

    url: str | None = None
    first_line: int | None = None
    lines: list[str] | None = None
    #: Inside the repository. None if no prefix of the project leads to it.
    path: str | None = None
    #: These are the lines to read first. One call of a stack has this, if any has lines.
    is_first: bool = False


@dataclass(slots=True)
class Sources:
    """What was found for some frames. It knows the very objects that it was asked about."""

    #: By the call's identity. The place keeps the call alive, so that no other can take its id.
    _found: dict[int, tuple[Place, FrameSource]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self._found)

    def of(self, call: Frame | InlinedCall) -> FrameSource | None:
        found = self._found.get(id(call))
        return found[1] if found else None

    def put(self, place: Place, source: FrameSource) -> None:
        self._found[id(place.call)] = (place, source)


def sources_of(crash: Crash, project: Project) -> Sources:
    """Find links for all of a resolved crash's stacks, and lines for the one that shows the bug."""
    return sources_of_all([crash], project)


def sources_of_all(
    crashes: Sequence[Crash], project: Project, *, lines_for: int | None = None
) -> Sources:
    """Do so for many crashes, with the queries of one. `lines_for` limits lines to the first."""
    places: list[Place] = []
    for crash in crashes:
        places += places_in(_all_frames(crash))
    if not places:
        return Sources()
    links = SourceLinks(project, {place.build_id for place in places})
    sources = _linked(places, links)
    stacks = [app_places(crash, project.rules) for crash in crashes[:lines_for]]
    _add_lines(sources, stacks, TOP_FRAMES, links)
    return sources


def add_heap_lines(sources: Sources, crash: Crash, project: Project) -> None:
    """Also find the lines that freed and allocated its memory."""
    stacks = [
        app_places(replace(crash, frames=stack.frames, exception_frames=[]), project.rules)
        for stack in crash.heap_stacks
    ]
    build_ids = {place.build_id for place in chain.from_iterable(stacks)}
    if build_ids:
        _add_lines(sources, stacks, TOP_HEAP_FRAMES, SourceLinks(project, build_ids))


def links_of(stacks: Iterable[Sequence[Frame]], project: Project) -> Sources:
    """Find links alone, and read no source."""
    places = list(places_in(chain.from_iterable(stacks)))
    if not places:
        return Sources()
    return _linked(places, SourceLinks(project, {place.build_id for place in places}))


def could_show_source(crash: Crash, project: Project) -> bool:
    """Tell whether sending the sources of its stored builds would give this crash lines."""
    if not any(places_in(blamed_frames(crash))):
        return False
    from_build = (FrameStatus.RESOLVED, FrameStatus.INFERRED)
    return any(place.frame.status in from_build for place in app_places(crash, project.rules))


def _all_frames(crash: Crash) -> Iterator[Frame]:
    yield from crash.frames
    yield from crash.exception_frames
    for thread in (*crash.heap_stacks, *crash.threads):
        yield from thread.frames


def _linked(places: list[Place], links: SourceLinks) -> Sources:
    sources = Sources()
    for place in places:
        if url := links.url(place.build_id, place.path, place.line or None):
            sources.put(place, FrameSource(url, path=links.path(place.path)))
    return sources


def _add_lines(
    sources: Sources, stacks: list[list[Place]], max_frames: int, links: SourceLinks
) -> None:
    texts = read_sources({place.file for place in chain.from_iterable(stacks)})
    files = {file: split_lines(text) for file, text in texts.items()}
    for stack in stacks:
        # A line beyond its file's end shows that this is not the file that was compiled.
        stored = [place for place in stack if place.line <= len(files.get(place.file, ()))]
        _show_lines(sources, top_places(stored, max_frames), files, links)


def _show_lines(
    sources: Sources, shown: list[Place], files: dict[SourceKey, list[str]], links: SourceLinks
) -> None:
    first = min(shown, key=lambda place: place.is_helper, default=None)
    for place in shown:
        first_line = max(1, place.line - CONTEXT_LINES)
        around = files[place.file][first_line - 1 : place.line + CONTEXT_LINES]
        source = FrameSource(
            url=links.url(place.build_id, place.path, place.line),
            first_line=first_line,
            lines=[_shown(text) for text in around],
            path=links.path(place.path),
            is_first=place is first,
        )
        sources.put(place, source)


def _shown(text: str) -> str:
    """Cut a generated line short, and spell out what would reorder it or control a terminal."""
    if len(text) > MAX_LINE_LENGTH:
        text = text[:MAX_LINE_LENGTH] + "…"
    return "\t".join(escaped(part) for part in text.split("\t"))
