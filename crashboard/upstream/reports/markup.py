"""Lay a report out for a tracker, so that crash text stays text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from crashboard.upstream.trackers import Body
from symbols.base.text import printable

_JIRA_FENCE = re.compile(r"\{(?=noformat)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    #: Shown verbatim. Everything that comes from a crash goes here.
    lines: Sequence[str] = ()
    #: Our own words.
    prose: str = ""


def render(sections: Iterable[Section], body: Body) -> str:
    return "\n\n".join(_section(each, body) for each in sections if each.lines or each.prose) + "\n"


def inert(line: str) -> str:
    """Return one line that cannot end a block, ours or one that a tracker's form adds."""
    return _JIRA_FENCE.sub("{ ", printable(line, " ").replace("`", "'")).rstrip()


def inert_title(title: str) -> str:
    """GitLab notifies the people that a title mentions."""
    return inert(title).replace("@", "(at)")


def _section(section: Section, body: Body) -> str:
    lines = [inert(line) for line in section.lines]
    if body is Body.MARKDOWN:
        heading, opening, closing = f"### {section.heading}\n", "```text", "```"
    elif body is Body.WIKI:
        heading, opening, closing = f"h3. {section.heading}", "{noformat}", "{noformat}"
    else:
        heading, opening, closing = f"{section.heading}:", "", ""
    block = [opening, *lines, closing] if lines else []
    return "\n".join(filter(None, [heading, *block, section.prose]))
