"""Undoing hard wrapping: by a mail program at a space, or by a terminal at its last column.

No line says that it was wrapped. So the width is inferred from the lines that lie between a
report's own, and lines are joined only if one width explains most of them.
"""

from dataclasses import dataclass
from itertools import pairwise

from ingest.formats.unwrap import continuations
from ingest.formats.unwrap.continuations import Block, awaits, is_tail, may_continue
from ingest.formats.unwrap.log_prefixes import MAX_LINE, Line, without_prefix

MIN_WIDTH, MAX_WIDTH = 40, 260
USUAL_WIDTHS = (72, 80, 100, 120, 132)
#: Editing after the wrapping leaves lines a little shorter than the width.
SLACK = 0.9
#: The share of breaks that a width must explain.
MOST = 0.7
#: An indent this deep is a tool's layout: ndk-stack's for source lines, pidcat's for wrapped ones.
DEEP_INDENT = " " * 8

Break = tuple[Line, Line]


@dataclass(frozen=True, slots=True)
class _Wrap:
    """Wrapping of unknown width: only a line that is plainly a frame's tail is joined to it."""

    width: int = 0

    def glue(self, line: Line, following: Line) -> str | None:
        """Return what the break between two lines replaced, or None if it is a real break."""
        is_plain = is_tail(following) or awaits(line, following)
        return " " if is_plain and may_continue(line, following) else None


@dataclass(frozen=True, slots=True)
class _WordWrap(_Wrap):
    #: A word that is longer than a line was cut, and not left to stick out.
    cuts_words: bool = False

    def explains(self, line: Line, following: Line) -> bool:
        word = following.raw.split(maxsplit=1)[0]
        overflows = len(line.raw.rstrip()) + 1 + len(word) > self.width * SLACK
        return overflows and not following.raw.startswith(DEEP_INDENT)

    def glue(self, line: Line, following: Line) -> str | None:
        if not (self.explains(line, following) and may_continue(line, following)):
            return _Wrap().glue(line, following)
        last, first = line.raw.rpartition(" ")[2], following.raw.partition(" ")[0]
        is_cut_word = self.cuts_words and len(line.raw) == self.width < len(last) + len(first)
        is_cut_word = is_cut_word and not (
            awaits(line, following) or continuations.ends_field(line)
        )
        is_hyphenated = last.endswith("-") and last[-2:-1].isalnum()
        return "" if is_cut_word or is_hyphenated else " "


class _TerminalWrap(_Wrap):
    def glue(self, line: Line, following: Line) -> str | None:
        missing = self.width - len(line.raw)  # spaces at the end get lost
        if missing not in (0, 1, 2) or (missing and not may_continue(line, following)):
            return None
        starts_with_space = following.raw[0].isspace() and not following.raw.startswith(DEEP_INDENT)
        ends_with_space = missing or line.raw.endswith((" ", " +"))
        return (
            " " if starts_with_space or ends_with_space or continuations.is_field(following) else ""
        )


def rejoin(lines: list[Line]) -> list[Line]:
    if all(line.is_from_logcat for line in lines if line.text):
        return lines
    blocks = continuations.blocks([*lines, Line("", "")])  # the text ends as a paragraph does
    wrap = _infer_wrap(lines, blocks)
    if wrap is None:
        return lines
    joined = []
    for block in blocks:
        joined += _join(block, wrap)
    return joined[:-1]


def _infer_wrap(lines: list[Line], blocks: list[Block]) -> _Wrap | None:
    """Return how the text was wrapped, or None if its lines must be left alone."""
    chains = list(filter(None, map(_chain, blocks)))
    if not chains or continuations.is_from_ndk_stack(lines):
        return None
    samples = [chain for chain in chains if continuations.is_frame(chain[0])]
    if not samples:
        # A message has line breaks of its own, so only the first below a heading shows the width.
        samples = [chain[:2] for chain in chains]

    breaks: list[Break] = []
    measured = [line for line in lines if continuations.is_start(line)]
    for chain in samples:
        breaks += pairwise(chain)
        measured += chain
    if len(breaks) == 1 and continuations.opens_message(samples[0][0]):
        return None  # its first line would be taken for the width
    return _terminal_wrap(breaks, measured) or _word_wrap(breaks, measured) or _Wrap()


def _chain(block: Block) -> list[Line]:
    """Return a line of the report with the lines below that may be its pieces, if it has any."""
    first = block[0]
    if len(block) < 2 or not block[1].text:
        return []
    if not (continuations.is_start(first) or continuations.is_frame(first)):
        return []
    chain = [first]
    for line in block[1:]:
        if not (line.text and may_continue(chain[-1], line)):
            break
        chain.append(line)
    is_last = len(chain) == len(block) - 1 and not block[-1].text
    return chain if len(chain) > 1 and (not is_last or _is_unfinished(*chain)) else []


def _is_unfinished(line: Line, *rest: Line) -> bool:
    """Below the last line of a report comes prose, unless that line plainly goes on."""
    is_open = line.text.count("(") > line.text.count(")") and any(")" in p.text for p in rest)
    return is_open or len(line.raw) in USUAL_WIDTHS or _Wrap().glue(line, rest[0]) is not None


def _terminal_wrap(breaks: list[Break], measured: list[Line]) -> _Wrap | None:
    width = max(len(line.raw) for line in measured)
    full = sum(len(line.raw) == width for line, _ in breaks)
    enough = 1 if width in USUAL_WIDTHS else 2
    fits = width >= MIN_WIDTH and full >= max(enough, len(breaks) * MOST)
    # Wrapped words also fill a line now and then, but they never end in the middle of a field.
    fits = fits and not all(continuations.ends_field(line) for line, _ in breaks)
    return _TerminalWrap(width) if fits else None


def _word_wrap(breaks: list[Break], measured: list[Line]) -> _Wrap | None:
    width = max(len(line.raw.rstrip()) if " " in line.raw else 0 for line in measured)
    unbroken = [len(line.raw) for line in measured if " " not in line.raw]
    wrap = _WordWrap(width, cuts_words=max(unbroken, default=0) <= width)
    explained = sum(wrap.explains(*pair) for pair in breaks)
    return wrap if MIN_WIDTH <= width <= MAX_WIDTH and explained > len(breaks) * MOST else None


def _join(block: Block, wrap: _Wrap) -> list[Line]:
    lines = []
    first, parts = block[0], [block[0].raw.rstrip()]
    for line, following in pairwise(block):
        glue = wrap.glue(line, following) if following.text else None
        if glue is None:
            lines.append(_joined(first, parts))
            first, parts = following, [following.raw.rstrip()]
        else:
            parts.append(glue + following.raw.strip())
    return [*lines, _joined(first, parts)]


def _joined(first: Line, parts: list[str]) -> Line:
    if len(parts) == 1:
        return first
    line = without_prefix("".join(parts)[:MAX_LINE])  # the prefix, too, may have been cut
    line.stamp = line.stamp or first.stamp
    return line
