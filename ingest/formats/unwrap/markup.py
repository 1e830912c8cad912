"""Removing what mail, terminals, HTML and Markdown add to a text."""

import html
import quopri
import re
import unicodedata

from ingest.formats import keywords
from symbols.base.text import storable

#: What word processors, browsers and old logcat windows put in place of ASCII.
LOOK_ALIKES = {
    **dict.fromkeys("\xa0\u2002\u2003\u2007\u2009\u202f\u3000", " "),
    **dict.fromkeys("\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", ""),
    **dict.fromkeys("\x85\u2028\u2029", "\n"),
    **dict.fromkeys("\u2018\u2019", "'"),
    **dict.fromkeys("\u201c\u201d", '"'),
    "\u2212": "-",
    "\ufe55": ":",
}

#: macOS decomposes the accents in file names, and other sources compose them.
ACCENTED = re.compile("[^\x00-\x40][\u0300-\u036f\u1161-\u11c2\u3099\u309a]{1,4}")
#: Finds the same far sooner.
ACCENT = re.compile("[\u0300-\u036f\u1161-\u11c2\u3099\u309a]")
# ESC[1;31m, also where the escape character has become U+FFFD or "^["
COLOUR = re.compile(r"(?:\x1b|\ufffd|\u241b|\^\[)\[[0-9;?]{0,40}[A-Za-z]")
COLOUR_STARTS = "\x1b\ufffd\u241b^"
# &lt;   &amp;lt;   &#8203;
ENTITY = re.compile(r"&(?:amp;)?(?P<name>amp|lt|gt|quot|apos|nbsp|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
# <br/>   </pre>   <code class="language-text">
HTML_TAG = re.compile(
    r"<(?:(?P<block>br ?/?|/?(?:pre|details|summary|div|blockquote|li)|/p)|/?(?:code|span))"
    r"(?: [a-z-]{1,20}=[^<>\n]{0,200})?>(?(block)\n?)"
)
# > > frame #0: ...      but not a wrapped ">>> com.example.app <<<"
QUOTE = re.compile(r"\n[ \t]{0,8}+(?!>>> \S{1,200} <<<)(?:> ?)++")
QUOTED_LINE = re.compile(r"\n[ \t]{0,8}+>")
# 2026-01-02T03:04:05.1234567Z frame #0: ...       from GitHub Actions
CI_TIME = re.compile(r"^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{7}Z ?", re.MULTILINE)
#: A mail's source is recognised by a soft line break this near its start, and by "=3D" or by
#: this many soft breaks after a space.
SOFT_BREAK_REACH = 4096
MIN_SOFT_BREAKS = 3
# \_\_pthread\_kill
MARKDOWN_ESCAPE = re.compile(r"\\(?P<character>[_*#<>\[\]`~])")
#: The other escapes also occur in reports.
SURE_ESCAPE = re.compile(r"\\[_#*]")
# [libink.so](http://libink.so/)     [pen.cc:12](https://github.com/ink/ink/blob/main/pen.cc#L12)
# [#01](https://github.com/ink/ink/issues/01)
LINK = re.compile(r"\[(?P<label>[^\[\]\n]{1,300}+)\]\((?:https?://|mailto:)[^\s()]{1,2000}+\)")
# <http://libink.so|libink.so>
SLACK_LINK = re.compile(r"<(?:https?://|mailto:)[^\s|<>]{1,2000}+\|(?P<label>[^<>\n]{1,300}+)>")
# https://github.com/ink/ink/issues/1 0x55d1c0 in draw ()       what GitHub's editor makes of "#1"
NUMBER_AS_LINK = re.compile(
    r"https://github\.com/[\w.-]{1,100}+/[\w.-]{1,100}+/(?:issues|pull|discussions)/"
    r"(?=\d{1,6}+:? ++(?:0x|pc ))"
)
# libink.so<http://libink.so>     pen.cc <http://pen.cc/>       from a mail's plain-text part
REPEATED_AS_LINK = re.compile(r"<https?://(?P<name>[\w.+-]{1,200}+(?::\d++)?)/?>")


def plain(text: str) -> str:
    """Return text with Unix line ends and no markup."""
    if "\0" in text:
        text = text.replace("\0", "")
    text = _with_unix_line_ends(text)
    if _is_quoted_printable(text):
        text = _with_unix_line_ends(storable(quopri.decodestring(text.encode())))
    if any(start in text for start in COLOUR_STARTS):
        text = COLOUR.sub("", text)
    text = HTML_TAG.sub(lambda tag: "\n" if tag["block"] else "", text)
    if "&" in text:
        text = ENTITY.sub(lambda entity: html.unescape(f"&{entity['name']};"), text)
    if not text.isascii():
        text = _with_plain_characters(text)
    if CI_TIME.match(text):
        text = CI_TIME.sub("", text)
    if text.startswith(">") or QUOTED_LINE.search(text):
        text = QUOTE.sub(_unquote, f"\n{text}")[1:]
    if "\\" in text and SURE_ESCAPE.search(text):
        text = MARKDOWN_ESCAPE.sub(r"\g<character>", text)
    if keywords.has_any(text, ("://", "mailto:")):
        text = _without_links(text)
    return text


def _with_plain_characters(text: str) -> str:
    if ACCENT.search(text):
        text = ACCENTED.sub(lambda letter: unicodedata.normalize("NFC", letter[0]), text)
    if keywords.has_any(text, tuple(LOOK_ALIKES)):
        for character, replacement in LOOK_ALIKES.items():
            text = text.replace(character, replacement)
    return text


def _without_links(text: str) -> str:
    """Keep only the label of each link. Chat and mail programs take `libink.so` for a site."""
    for link in (LINK, SLACK_LINK):
        text = link.sub(lambda found: found["label"], text)
    text = NUMBER_AS_LINK.sub("#", text)
    return _without_repeats(text)


def _without_repeats(text: str) -> str:
    kept = []
    position = 0
    for link in REPEATED_AS_LINK.finditer(text):
        name, start = link["name"].lower(), link.start()
        if text.endswith(" ", 0, start):
            start -= 1
        if text[max(start - len(name), 0) : start].lower() == name:
            kept.append(text[position:start])
            position = link.end()
    return "".join([*kept, text[position:]])


def _with_unix_line_ends(text: str) -> str:
    if "\r" not in text:
        return text
    # adb on Windows writes two carriage returns.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _is_quoted_printable(text: str) -> bool:
    if "=\n" not in text[:SOFT_BREAK_REACH]:
        return False
    return "=3D" in text or text.count(" =\n") >= MIN_SOFT_BREAKS


def _unquote(marks: re.Match[str]) -> str:
    """Drop a quote's marks, unless they go on with a template or a pid line that was wrapped."""
    text, end = marks.string, marks.start()
    above = text[text.rfind("\n", 0, end) + 1 : end]
    is_open = above.count("<") > above.count(">") or ", tid: " in above
    return marks[0] if is_open and "<<<" not in above and not QUOTE.match(f"\n{above}") else "\n"
