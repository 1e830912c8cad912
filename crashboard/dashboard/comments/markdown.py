"""From the text of a comment to HTML that is safe to put in a page."""

import re
from functools import lru_cache

from django.utils.html import format_html
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore

from crashboard.dashboard.comments import links, pasted_code

# A comment with more is shown as plain text, since the parser would take seconds.
MAX_LINES = 1000
MAX_MARKS = 2000
MAX_CELLS = 3000


class _Parser(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False, "breaks": True, "xhtmlOut": False})
        self.enable(["table", "strikethrough"])
        # These would swallow "p = &reg;", "[ERROR]: failed" and the "=====" of a sanitizer.
        self.disable(["entity", "reference", "lheading"])
        self.block.ruler.before(
            "table", "report_lines", pasted_code.report_lines, {"alt": ["paragraph"]}
        )
        self.block.ruler.at("paragraph", pasted_code.paragraph_above_report)
        self.inline.ruler.before("backticks", "module_backtick", pasted_code.module_backtick)
        self.core.ruler.before("text_join", "restore_operators", pasted_code.restore_operators)
        self.core.ruler.push("add_links", links.add_links)
        self.core.ruler.push("fit_page", _fit_page)

    def validateLink(self, url: str) -> bool:
        return links.is_allowed(url)


def _fit_page(state: StateCore) -> None:
    for token in state.tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h3"  # The history's own heading is an h2.
        # The Content-Security-Policy refuses a column's style="text-align:right".
        if style := token.attrs.pop("style", None):
            token.attrSet("class", str(style).replace("text-align:", "align-"))


_PARSER = _Parser()


@lru_cache(maxsize=256)
def to_html(text: str) -> SafeString:
    if _is_too_intricate(text):
        return format_html('<pre class="wrap">{}</pre>', text)
    return SafeString(_PARSER.render(text))


def _is_too_intricate(text: str) -> bool:
    lines = re.split(r"\r\n?|\n", text)  # As the parser does, and `splitlines` does not.
    marks = text.count("[") + text.count("*") + text.count("~")
    return len(lines) > MAX_LINES or marks > MAX_MARKS or _most_cells(lines) > MAX_CELLS


def _most_cells(lines: list[str]) -> int:
    """Up to the next empty line, a table fills every row to the width of its header."""
    cells = width = 0
    for line in lines:
        width = max(width, line.count("|")) if line else 0
        cells += width
    return cells
