"""Reading Markdown as a renderer does, and text that tries to be Markdown."""

from hypothesis import strategies as st
from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_MARKUP = ["`", "``", "```", "````", "~~~", "\n", "\r", "\n\n", "\n```\n", "\t", "    ", "# ", "\\"]
_MARKUP += [
    "<b>",
    "</pre>",
    "<!--",
    "[a](b)",
    "![a](b)",
    "\u2028",
    "\0",
    "\U000e0060",
    "\ud800",
    "語",
]
_pieces = st.lists(st.sampled_from(_MARKUP) | st.text(max_size=5), max_size=12).map("".join)
hostile_text = st.builds(lambda text, times: text * times, _pieces, st.sampled_from([1, 1, 200]))


def sections(text):
    """Return the lines of each heading's code block."""
    found, heading = {}, None
    tokens = _PARSER.parse(text)
    for number, token in enumerate(tokens):
        if token.type == "heading_open":
            heading = tokens[number + 1].content
        elif token.type == "fence":
            assert heading not in found
            found[heading] = token.content.split("\n")[:-1]
    return found


def outside_code(text):
    """Return the type and content of all that is neither in a code block nor in a code span."""
    found = []
    for block in _PARSER.parse(text):
        for token in block.children or [block]:
            is_code = token.type in ("fence", "code_inline")
            found.append((token.type, "" if is_code else token.content))
    return found
