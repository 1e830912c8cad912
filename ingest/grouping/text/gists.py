"""The gist of a message: what every occurrence of its bug says, whichever tool printed it."""

import re
from functools import lru_cache
from typing import NamedTuple

from ingest.grouping.text import messages, values
from ingest.grouping.text.checks import Check, Place, check_in, place_in

_LOG_PREFIX = re.compile(
    r"""
        # [F 11/22 10:02:11.5 812]    [src/pool.cc:9]    [libprotobuf FATAL pool.cc:9]
        \[(?=[^\]]*(?:\d\d[:/]\d\d|\.[a-z]{1,5}[:(](?:[\w~]+@)?\d))[^\[\]]*\]:?
        # [critical]    F 00:00:00.003 executorch:pool.cpp:9]
      | \[(?i:f|e|fatal|critical|error)\]:?
      | [FE]\ [\d:.]+\ \w+:(?=\S+:\d+\])
        # 2026-11-22 10:02:11.5: F pool.cc:9]    F pool.cc:9]
      | \d{4}-\d\d-\d\d[\ T][\d:.]+
      | [FE]\ (?=\S+:\d+\])
        # Xcode's Thread 1: Precondition failed: ...
      | Thread\ \d+:
    """,
    re.VERBOSE,
)
# std::runtime_error: [pool.cc:9] no room
_EXCEPTION_TYPE = re.compile(r"\w+(?:::\w+)+: ")


class Gist(NamedTuple):
    #: For people, with placeholders such as `<file>`.
    text: str
    #: Equal for messages that count as the same.
    key: str

    @classmethod
    def of_words(cls, text: str) -> "Gist":
        return cls(text, messages.key_words(values.in_masked_form(text)))

    def at(self, place: str) -> "Gist":
        """Return the gist of a message that counts only together with its place."""
        key = f"{messages.key_words(place)} {self.key}".strip()
        return Gist(f"{place}: {self.text}".removesuffix(": "), key)


NO_GIST = Gist("", "")


class Message(NamedTuple):
    """A message, taken apart."""

    gist: Gist
    #: The gist where the code that failed is known, so that quoted values need not tell it.
    gist_in_known_code: Gist
    check: Check | None = None
    place: Place | None = None


def read_message(message: str | None) -> Message:
    return _read(message[: messages.MAX_INPUT]) if message else Message(NO_GIST, NO_GIST)


def gist_of(message: str | None) -> Gist:
    return read_message(message).gist


def beyond_masked(message: str | None) -> list[str]:
    """Return what signing reads of a message and `messages.masked` does not already settle."""
    gist, in_known_code, check, place = read_message(message)
    as_masked = gist.text.replace(values.NUMBER, "N").replace(values.PATH, "…")
    lines = []
    if check or gist != in_known_code or as_masked != messages.masked(message):
        lines += [f"says {gist.text}", gist.key, in_known_code.text]
    if check and place:
        lines.append(f"checked in {place.file}")
    return lines


@lru_cache(maxsize=1_024)
def _read(message: str) -> Message:
    if message.lstrip().startswith("#"):  # WebRTC and V8 print a comment of several lines.
        message = " ".join(line.strip("# ") for line in message.splitlines()).strip()
    if "reason: '" in message:
        message = message.removesuffix("'")
    body = _without_log_prefixes(message)
    line = body.partition("\n")[0]
    # Some forms of check are known by the place before them.
    whole_line = message.removesuffix(body).replace("\n", " ") + line
    place = place_in(whole_line)
    if check := check_in(line) or check_in(whole_line):
        gist = _gist_of_check(check)
        return Message(gist, gist, check, place)
    thrown = _EXCEPTION_TYPE.match(line)
    if thrown and _LOG_PREFIX.match(line, thrown.end()):
        line = thrown[0] + _without_log_prefixes(line[thrown.end() :])
    gist, unquoted = _gist(line), values.without_quoted_values(line)
    return Message(gist, gist if unquoted == line else _gist(unquoted), None, place)


def _without_log_prefixes(message: str) -> str:
    while True:
        prefix = _LOG_PREFIX.match(message)
        rest = message[prefix.end() :] if prefix else messages.without_preamble(message)
        if rest == message:
            return message
        message = rest


def _gist(line: str) -> Gist:
    return Gist.of_words(messages.first_words(values.without_data(line)))


def _gist_of_check(check: Check) -> Gist:
    """The condition is source code, so its constants and its punctuation count."""
    detail = values.without_ranks(values.without_data(values.without_quoted_values(check.detail)))
    if not check.passes_on_an_error:
        detail = values.without_bare_values(detail)
    said = Gist.of_words(messages.first_words(detail))
    text = ": ".join(filter(None, ["Check failed", check.condition, said.text]))
    return Gist(text, f"check failed {check.condition.replace(' ', '')} {said.key}".strip())
