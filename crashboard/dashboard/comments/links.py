"""Parser rules for links. A comment never makes the browser load anything."""

import re
from collections.abc import Iterator

from markdown_it.common.normalize_url import normalizeLink
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

REL = "nofollow noopener noreferrer"

_ALLOWED = re.compile(r"https?://[^/]|mailto:.", re.IGNORECASE)
# "https://example.com/a_(b)" in "(see https://example.com/a_(b))."
_BARE_URL = re.compile(
    r"""\bhttps?://[\w\[](?:[^\s<>"()]|\([^\s<>"()]*\))*(?<![.,:;!?'*\]])""", re.IGNORECASE
)


def is_allowed(url: str) -> bool:
    """What is refused stays text, as `handlers[i](event)` should."""
    return bool(_ALLOWED.match(url))


def add_links(state: StateCore) -> None:
    """Make links of images and of bare URLs, and give every link its `rel`."""
    for block in state.tokens:
        if block.children:
            block.children = list(_with_links(block.children))
            for token in block.children:
                if token.type == "link_open":
                    token.attrSet("rel", REL)


def _with_links(tokens: list[Token]) -> Iterator[Token]:
    open_links = 0
    for token in tokens:
        if token.type in ("link_open", "link_close"):
            open_links += token.nesting
        if token.type == "image":
            url = str(token.attrs["src"])
            label = token.content or url
            yield from _link(url, label) if url and not open_links else [_text(label)]
        elif token.type == "text" and not open_links:
            yield from _with_bare_urls(token.content)
        else:
            yield token


def _with_bare_urls(text: str) -> Iterator[Token]:
    position = 0
    for url in _BARE_URL.finditer(text):
        yield _text(text[position : url.start()])
        yield from _link(normalizeLink(url[0]), url[0])
        position = url.end()
    yield _text(text[position:])


def _link(url: str, label: str) -> list[Token]:
    return [Token("link_open", "a", 1, {"href": url}), _text(label), Token("link_close", "a", -1)]


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)
