"""From bytes to plain text: encodings, line ends, colours, HTML and Markdown."""

import codecs
import html
import re
import unicodedata

#: UTF-32's marks come first, as one of them begins with UTF-16's.
BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
SAMPLE = 4096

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

#: macOS spells file names with separate accents, and the same name comes composed from elsewhere.
ACCENTED = re.compile("[^\x00-\x40][\u0300-\u036f\u1161-\u11c2\u3099\u309a]{1,4}")
# ESC[1;31m, also where the escape character has become U+FFFD or "^["
COLOUR = re.compile(r"(?:\x1b|\ufffd|\u241b|\^\[)\[[0-9;?]{0,40}[A-Za-z]")
# &lt;   &amp;lt;   &#8203;
ENTITY = re.compile(r"&(?:amp;)?(?P<name>amp|lt|gt|quot|apos|nbsp|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
# <br/>   </pre>   <code class="language-text">
HTML_TAG = re.compile(
    r"<(?:(?P<block>br ?/?|/?(?:pre|details|summary|div|blockquote|li)|/p)|/?(?:code|span))"
    r"(?: [a-z-]{1,20}=[^<>\n]{0,200})?>(?(block)\n?)"
)
# > > frame #0: ...      but not a wrapped ">>> com.example.app <<<"
QUOTE = re.compile(r"^[ \t]{0,8}(?!>>> \S{1,200} <<<)(?:> ?)++", re.MULTILINE)
#: Finds the same lines far sooner, because it starts with a literal.
QUOTE_AT_LINE_START = re.compile(r"\n[ \t]{0,8}+>")
# 2026-01-02T03:04:05.1234567Z frame #0: ...       from GitHub Actions
CI_TIME = re.compile(r"^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{7}Z ?", re.MULTILINE)
# code=3D1, =       from a mail's source, in which "=" ends a line that goes on
QUOTED_PRINTABLE = re.compile(r"=(?:\n|(?P<code>3D|20|09|60))")
MIN_SOFT_BREAKS = 3
# \_\_pthread\_kill
MARKDOWN_ESCAPE = re.compile(r"\\(?P<character>[_*#<>\[\]`~])")


def decode(data: bytes) -> str | None:
    """Return the text of a file, or None if it is binary."""
    text = data.decode(_encoding(data), errors="replace")
    sample = text[:SAMPLE].strip("\0")
    if sample.count("\0") + sample.count("\ufffd") > max(8, len(sample) // 4):
        return None
    return text


def _encoding(data: bytes) -> str:
    for mark, encoding in BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    sample = data[:SAMPLE]
    if b"\0" in sample:
        even, odd = sample[::2].count(0), sample[1::2].count(0)
        if max(even, odd) > len(sample) // 4 > min(even, odd) * 4:
            return "utf-16-be" if even > odd else "utf-16-le"
    if not data.isascii() and _is_single_byte(data):
        return "cp1252"
    return "utf-8"


def _is_single_byte(data: bytes) -> bool:
    """Tell Windows text, in which nothing is a UTF-8 sequence, from UTF-8 with a few bad bytes."""
    return b"\0" not in data[:SAMPLE] and data.decode(errors="ignore").isascii()


def plain(text: str) -> str:
    """Return text with Unix line ends and no markup."""
    if "\0" in text:
        text = text.replace("\0", "")
    if "\r" in text:  # adb on Windows writes two carriage returns
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "=\n" in text[:SAMPLE] and ("=3D" in text or text.count(" =\n") >= MIN_SOFT_BREAKS):
        text = QUOTED_PRINTABLE.sub(lambda m: chr(int(m["code"], 16)) if m["code"] else "", text)
    if "\x1b" in text or "^" in text or not text.isascii():
        text = COLOUR.sub("", text)
    text = HTML_TAG.sub(lambda tag: "\n" if tag["block"] else "", text)
    if "&" in text:
        text = ENTITY.sub(lambda entity: html.unescape(f"&{entity['name']};"), text)
    if not text.isascii():
        text = ACCENTED.sub(lambda letter: unicodedata.normalize("NFC", letter[0]), text)
        for character, replacement in LOOK_ALIKES.items():
            text = text.replace(character, replacement)
    if CI_TIME.match(text):
        text = CI_TIME.sub("", text)
    if text.startswith(">") or QUOTE_AT_LINE_START.search(text):
        text = QUOTE.sub(_unquote, text)
    if "\\" in text and any(escape in text for escape in ("\\_", "\\#", "\\*")):
        text = MARKDOWN_ESCAPE.sub(r"\g<character>", text)
    return text


def _unquote(marks: re.Match[str]) -> str:
    """Drop a quote's marks, unless they go on with a template or a pid line that was wrapped."""
    text, end = marks.string, max(marks.start() - 1, 0)
    above = text[text.rfind("\n", 0, end) + 1 : end]
    is_open = above.count("<") > above.count(">") or ", tid: " in above
    return marks[0] if is_open and "<<<" not in above and not QUOTE.match(above) else ""
