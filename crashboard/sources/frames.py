"""The link to each frame's line, and the lines around the app's top frames.

These are looked up whenever a crash is shown, and are no part of it. So what is sent later shows
at once, and nothing that is made from a crash, such as a report for upstream, can hold source.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from crashboard.sources.links import SourceLinks
from crashboard.sources.places import Place, app_places, places_in, top_places
from ingest.crash import Crash, Frame, InlinedCall
from ingest.models import Project
from symbols.base.text import escaped
from symbols.sources.read import read_sources, split_lines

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


def sources_of_all(crashes: Sequence[Crash], project: Project) -> Sources:
    """Do so for many crashes, with no more queries than for one."""
    sources, links = _linked(chain.from_iterable(map(_stacks, crashes)), project)
    if not links:
        return sources
    stacks = [app_places(crash, project.rules) for crash in crashes]
    texts = read_sources({place.file for place in chain.from_iterable(stacks)})
    files = {file: split_lines(text) for file, text in texts.items()}
    for places in stacks:
        # A line beyond the file's end shows that the file is not the one that was compiled.
        stored = [p for p in places if 0 < (p.call.line or 0) <= len(files.get(p.file, ()))]
        for place in top_places(stored):
            source = sources.of(place.call) or FrameSource(path=links.path(place.path))
            sources.put(place, _with_lines(source, files[place.file], place.call.line or 0))
    return sources


def links_of(stacks: Iterable[Sequence[Frame]], project: Project) -> Sources:
    """Find links alone, and read no source."""
    return _linked(stacks, project)[0]


def _stacks(crash: Crash) -> list[list[Frame]]:
    others = [thread.frames for thread in (*crash.heap_stacks, *crash.threads)]
    return [crash.frames, crash.exception_frames, *others]


def _linked(
    stacks: Iterable[Sequence[Frame]], project: Project
) -> tuple[Sources, SourceLinks | None]:
    sources = Sources()
    places = [place for frames in stacks for place in places_in(frames)]
    if not places:
        return sources, None
    links = SourceLinks(project, {place.build_id for place in places})
    for place in places:
        if url := links.url(place.build_id, place.path, place.call.line or None):
            sources.put(place, FrameSource(url, path=links.path(place.path)))
    return sources, links


def _with_lines(source: FrameSource, lines: list[str], line: int) -> FrameSource:
    first_line = max(1, line - CONTEXT_LINES)
    around = lines[first_line - 1 : line + CONTEXT_LINES]
    return replace(source, first_line=first_line, lines=[_shown(text) for text in around])


def _shown(text: str) -> str:
    """Cut a generated line short, and spell out what would reorder it or control a terminal."""
    if len(text) > MAX_LINE_LENGTH:
        text = text[:MAX_LINE_LENGTH] + "…"
    return "\t".join(escaped(part) for part in text.split("\t"))
