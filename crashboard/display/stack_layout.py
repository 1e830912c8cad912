"""A stack as people read it: marked, explained, and with system frames and recursion folded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby

from ingest import grouping
from ingest.crash import Frame, FrameStatus, Language, Trust
from ingest.grouping import Decision

#: Folding fewer frames than this saves nothing.
MIN_FOLD = 3
MIN_TURNS = 3
MAX_PERIOD = 40
_ORIGINS = {
    FrameStatus.RESOLVED: "Named from the stored build with this id.",
    FrameStatus.INFERRED: "Named from the one stored build that fits this stack.",
    FrameStatus.REPORTED: "Named by the report itself.",
}
_GAPS = {
    FrameStatus.MISSING_BUILD: "no build",
    FrameStatus.NO_SYMBOL: "no symbol",
    FrameStatus.AMBIGUOUS: "ambiguous",
}
_LANGUAGES = {Language.JAVA: "Java", Language.JAVASCRIPT: "JavaScript", Language.DART: "Dart"}
_FOUND = {
    Trust.CONTEXT: "From the thread's registers.",
    Trust.CFI: "By the unwind data of the frame above.",
    Trust.FRAME_POINTER: "By the frame pointer.",
    Trust.SCAN: "By scanning the stack, so it may be left over from an earlier call.",
}


@dataclass(slots=True)
class Line:
    position: int
    frame: Frame
    decision: Decision | None
    #: An earlier frame has no name for the same reason.
    repeats_reason: bool

    @property
    def kept(self) -> bool:
        return bool(self.decision and self.decision.kept)

    @property
    def is_system(self) -> bool:
        return grouping.is_system(self.frame) or grouping.is_machinery(self.frame)

    @property
    def place(self) -> int | None:
        frame = self.frame
        return frame.address if frame.image_offset is None else frame.image_offset

    @property
    def library(self) -> str:
        """Its module or, for code that lies in none, its language."""
        frame = self.frame
        return frame.module or (_LANGUAGES.get(frame.language, "") if frame.language else "")

    @property
    def origin(self) -> str:
        """How the frame got its name, or why it has none."""
        frame = self.frame
        if self.gap:
            return frame.reason or ""
        if frame.language is Language.JAVA and frame.status is FrameStatus.RESOLVED:
            return "Named from the stored R8 mapping with this id."
        return _ORIGINS.get(frame.status, "")

    @property
    def gap(self) -> str:
        """What its name lacks. Without its mapping, a Java frame has an obfuscated one."""
        frame = self.frame
        if frame.language is Language.JAVA and frame.status is FrameStatus.MISSING_BUILD:
            return "no mapping"
        if frame.language:
            return _GAPS.get(frame.status, "")
        return "" if frame.function else _GAPS.get(frame.status, "unnamed")

    @property
    def is_scanned(self) -> bool:
        return self.frame.trust is Trust.SCAN

    @property
    def found(self) -> str:
        """How the walk of a minidump came to it."""
        return _FOUND[self.frame.trust] if self.frame.trust else ""


@dataclass(frozen=True, slots=True)
class Block:
    lines: Sequence[Line]
    #: What stands for the lines while they are folded; "" if they are shown.
    folded_as: str = ""


def lay_out(frames: Sequence[Frame], decisions: Sequence[Decision] = ()) -> list[Block]:
    by_position = {decision.frame: decision for decision in decisions}
    lines, seen_reasons = [], set()
    for position, frame in enumerate(frames):
        lines.append(Line(position, frame, by_position.get(position), frame.reason in seen_reasons))
        seen_reasons.add(frame.reason)
    blocks = list(_fold_recursion(lines))
    if all(line.is_system for line in lines):
        return blocks
    return list(chain.from_iterable(map(_fold_system, blocks)))


def _fold_recursion(lines: list[Line]) -> Iterator[Block]:
    labels = [(line.frame.module, line.frame.function or line.place) for line in lines]
    shown_from = at = 0
    while at < len(lines):
        period, end = _repetition(labels, at)
        last_kept = max((line.position for line in lines[at:end] if line.kept), default=at)
        start = max(at + period, last_kept + 1)
        if end - start >= MIN_FOLD:
            calls = "call" if period == 1 else f"{period} calls"
            yield Block(lines[shown_from:start])
            yield Block(lines[start:end], f"{end - start} frames that repeat the {calls} above")
            shown_from = end
        at = end
    if rest := lines[shown_from:]:
        yield Block(rest)


def _repetition(labels: Sequence[object], start: int) -> tuple[int, int]:
    """Return the length of the cycle that begins at `start` and where it ends, or one frame."""
    for period in range(1, MAX_PERIOD + 1):
        end = start + period
        while end < len(labels) and labels[end] == labels[end - period]:
            end += 1
        if end - start >= period * MIN_TURNS:
            return period, end
    return 1, start + 1


def _fold_system(block: Block) -> Iterator[Block]:
    if block.folded_as:
        yield block
        return
    for is_foldable, group in groupby(block.lines, _is_foldable):
        run = list(group)
        if is_foldable and len(run) >= MIN_FOLD:
            modules = dict.fromkeys(line.library or "" for line in run)
            where = f" in {', '.join(modules)}" if all(modules) else ""
            yield Block(run, f"{len(run)} system frames{where}")
        else:
            yield Block(run)


def _is_foldable(line: Line) -> bool:
    return line.position > 0 and not line.kept and line.is_system
