"""Find the values that a text itself labels as secret, however it quotes and separates them."""

import re
from collections.abc import Iterator

REMOVED = "<removed>"

# What joins the words of a name: api_key    api-key    apiKey    API key    api.key
_JOIN = r"[-_. ]?"
# A short word counts only where a word starts: the end of userPin, but not of spin.
_WORD_START = r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))"
_KEY_KINDS = (
    "api|access|account|app|application|auth|client|consumer|crypto|db|database|decryption"
    "|encryption|aes|hmac|licen[cs]e|master|private|priv|secret|session|shared|signing|ssh"
    "|subscription"
)
_ID_KINDS = "account|ad|advertising|android|client|device|install|installation|session|user|vendor"
_LABEL = re.compile(
    rf"""(?:
        (?P<header>authorization|cookies?)
      | (?P<phrase>pass{_JOIN}phrase|(?:seed|recovery|secret){_JOIN}phrase)
      | passw(?:or)?ds?|pass{_JOIN}code|(?<!unexpected\ )token(?:s(?=\\*["']?:\s*\[\s*\\*["']))?
      | secrets?|credentials?
      | (?:{_KEY_KINDS}){_JOIN}keys?(?:{_JOIN}id)?
      | {_WORD_START}(?:
            serial(?:{_JOIN}(?:number|num|no\.?|\#))?
          | (?:{_ID_KINDS}){_JOIN}(?:id|identifier)
          | (?:card|phone|account){_JOIN}(?:number|no)
          | (?:auth|access|pin|verification){_JOIN}code
          | user{_JOIN}name|s/n
          | pwd?|pin|otp|psk|jwt|bearer|csrf|cvv|ssn|udid|imei|imsi|iccid|idfa|idfv|j?sessionid
          | (?:pass|auth)(?=\\*["'=])
          | (?P<vague>key|auth|pass|session|sig|signature)
        )
    )(?:{_JOIN}(?:value|string|str|text|data|base|base64|hash|confirmation)|_?\d)?(?![a-z_])""",
    re.IGNORECASE | re.VERBOSE,
)

# What may stand before a string's opening quote: Optional("    @"    b'    \"
_OPENING = r"""(?:\w+\(|[@bu])?(?P<quote>\\*["'`“\u2018«]|%22|&quot;)"""
_CLOSING_QUOTES = {"“": "”", "\u2018": "\u2019", "«": "»"}
# The end of a quoted or subscripted name: "    \"    "]    %22    [0]
_END_OF_NAME = r"""(?:\\*["'`”\u2019]|%22|&quot;)?(?:\]|\[\w*\])?"""
# A declared type, or a value that is given apart from its name: : String =    ","value":
_TYPE = r": [A-Z][\w.<>]*\?? (?== )"
_VALUE_MEMBER = r""",\s*\\*["']?value\\*["']?"""
# ":    \":    "] =    %22%3A
_ASSIGNMENT = rf"{_END_OF_NAME}(?:{_TYPE}|{_VALUE_MEMBER})?\s*(?:=>|:=|=(?!=)|:(?!:)|%3[AD])\s*"
# The second argument after a name: put("token", "ab")
_NEXT_ARGUMENT = r"""\\*["'], ?(?=\\*["'][^"']*["']\))"""
# password: "a b"    token == "ab"    setPassword("ab")    password is 'a b'    password 'a b'
_BEFORE_QUOTED = re.compile(
    rf"(?:{_ASSIGNMENT}|\s*[=!]=\s*|\(|(?: is| was| ->)? |{_NEXT_ARGUMENT}){_OPENING}"
)
_BEFORE_BARE = re.compile(_ASSIGNMENT)
# password is hunter2    --token ab12cd    serial number (R58M12ABCDE)
_BEFORE_MENTIONED = re.compile(r"(?: is| was| ->)? \(?|\(")
# <password>a b</password>    <string name="token">ab<    <key>token</key><string>ab</string>
_XML_VALUE = re.compile(r"(?:</key>\s*<\w+|[\"'])?>(?P<value>[^<\s][^<]*)(?=</|$)")
# The rest of -[Auth setPassword:forUser:] or of signIn(password:token:), which hold no value
_SELECTOR = re.compile(r":(?:\w*:)*[\])]|:(?:\w+:)+(?!\S)")

# abc    Bearer abc    4111 1111 1111
_WORD = re.compile(r"(?:(?:Bearer|Basic) |(?:\+?\d+ (?=\d{3}))+)?\S+")
# Basic YWRh    a=1; b=2    Digest username="ada", response="6629"
_HEADER = re.compile(r"""(?:[\w-]+ +)?(?:"[^"]*"|\S)+(?:(?<=[,;]) +[\w.-]+=(?:"[^"]*"|\S)*)*""")
_PHRASE = re.compile(r"[^,;\n]+")
# R58M12ABCDE    hunter2    123456    but not 0x7a1234 or expired
_LOOKS_GENERATED = re.compile(r"(?<![A-Za-z\d])(?!0x)(?=[A-Za-z]*\d)[A-Za-z\d]{6,}")
_BRACKETS = {"{": "}", "[": "]", "(": ")", "<": ">"}
_STRING_OR_BRACKET = re.compile(r'"(?:\\.|[^"\\])*"|[][{}()<>]')
_REST_OF_WORD = re.compile(r"[^\s,;}\])'\"”]+")
# ,"code":7}    }}
_AFTER_MEMBER = re.compile(r'[,}\]](?=\\*"|[}\]]*$)')

#: Where a secret starts and ends, and what takes its place.
Removal = tuple[int, int, str]


def remove_labelled_secrets(text: str) -> str:
    parts, position = [], 0
    for start, end, replacement in _removals(text):
        # A label inside another's value only extends what is removed.
        if start >= position:
            parts += [text[position:start], replacement]
        position = max(position, end)
    return "".join([*parts, text[position:]])


def _removals(text: str) -> Iterator[Removal]:
    for label in _LABEL.finditer(text):
        if _SELECTOR.match(text, label.end()):
            continue
        removal = (
            _quoted(label) or _in_xml(label) or _bare(label) or _option(label) or _mentioned(label)
        )
        if not removal:
            continue
        value = text[removal[0] : removal[1]]
        # A key or a session is as often a harmless name, which the report needs.
        if not label["vague"] or _LOOKS_GENERATED.search(value):
            yield removal


def _quoted(label: re.Match[str]) -> Removal | None:
    text = label.string
    opening = _BEFORE_QUOTED.match(text, label.end())
    if not opening:
        return None
    quote = _CLOSING_QUOTES.get(opening["quote"], opening["quote"])
    # Each level of escaping doubles a backslash of the secret itself.
    backslash = re.escape("\\" * 2 * (quote.count("\\") + 1))
    # Neither an escaped quote nor an apostrophe closes it. One that was cut off runs to the end.
    closing = re.compile(rf"(?<!\\)(?:{backslash})*(?P<quote>{re.escape(quote)})(?!\w)")
    found = closing.search(text, opening.end())
    end = found.start("quote") if found else len(text)
    return opening.end(), end, REMOVED if end > opening.end() else ""


def _in_xml(label: re.Match[str]) -> Removal | None:
    element = _XML_VALUE.match(label.string, label.end())
    return (*element.span("value"), REMOVED) if element else None


def _bare(label: re.Match[str]) -> Removal | None:
    text = label.string
    sign = _BEFORE_BARE.match(text, label.end())
    if not sign or sign.end() == len(text):
        return None
    start = sign.end()
    extent = _HEADER if label["header"] else _PHRASE if label["phrase"] else _WORD
    value = extent.match(text, start)
    if text[start] in _BRACKETS:
        end = _end_of_brackets(text, start)
    elif value:
        end = value.end()
    else:
        return None
    if sign[0].strip() in (":", "="):
        return label.end(), end, f" {REMOVED}"
    # In JSON, the next member follows without a space.
    if text[start] not in _BRACKETS and (following := _AFTER_MEMBER.search(text, start, end)):
        end = following.start()
    return start, end, REMOVED


def _option(label: re.Match[str]) -> Removal | None:
    """Find the argument of a command's option: --password ab    --db-password ab"""
    text = label.string
    word_with_label = text[: label.end()].rpartition(" ")[2]
    if not word_with_label.startswith("--") or not text.startswith(" ", label.end()):
        return None
    argument = _WORD.match(text, label.end() + 1)
    return (*argument.span(), REMOVED) if argument and not argument[0].startswith("--") else None


def _mentioned(label: re.Match[str]) -> Removal | None:
    """With no sign after the label, only a value's looks tell it from the sentence's next word."""
    gap = _BEFORE_MENTIONED.match(label.string, label.end())
    word = gap and _WORD.match(label.string, gap.end())
    if not word or label["vague"] or not _LOOKS_GENERATED.search(word[0]):
        return None
    return word.start(), word.start() + len(word[0].rstrip(".,;:)'")), REMOVED


def _end_of_brackets(text: str, start: int) -> int:
    opener, depth = text[start], 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        depth += (token[0] == opener) - (token[0] == _BRACKETS[opener])
        if depth == 0:
            rest = _REST_OF_WORD.match(text, token.end())
            return rest.end() if rest else token.end()
    return len(text)
