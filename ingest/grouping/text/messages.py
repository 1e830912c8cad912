"""Reduce an abort message or exception reason to what every occurrence of its bug shares."""

import re
from functools import lru_cache

MAX_INPUT = 600
#: The end of a long message is where data and truncation differ.
MAX_WORDS = 20

# Each tool introduces the same reason in its own way.
_PREAMBLE = re.compile(
    r"""(?:
        [\s*']+
      | ={2,}(?:\d+==)?                                       # ==4242==ERROR: ...
      | libc\+\+abi(?:\.dylib)?:
      | Terminating\ app\ due\ to\ uncaught\ exception\ '[^']*',\ reason:
      | terminating\ (?:with|due\ to)\ uncaught\ exception\ of\ type\ (?:NSException\b)?
      | Fatal\ Exception: | reason: | Dyld\ Message:
      | (?:(?:NS|RCT|Il2Cpp)\w*Exception\w*|[a-z]+(?:\.\w+){2,})  # NSRangeException: index 3 ...
        (?::\s|\ -\s|$)
      | \[?(?:[FE]\d{4}\ [\d:.\ ]+|[\d:/.]*FATAL:)           # F0612 10:02:11.5 812 pool.cc:9] ...
      | [\w./+-]+(?::\d+(?::\d+)?|\(\d+\))[\]:]\s            # pool.cc:9] Check failed: ...
      | [\w./+-]+:\ \d+:\ error:                             # heap.cc: 9: error: ...
      | (?:Thread\ \d+:\ )?(?:Fatal\ error|Swift\ runtime\ failure):
      | abort\(\)\ called
      | (?:thread\ '[^']*'\ (?:\(\d+\)\ )?)?panicked\ at\ (?:\S+:\d+:\d+|.+?\.rs:\d+(?::\d+)?):
    )+""",
    re.VERBOSE,
)
# libstdc++ words an exception unlike libc++abi, whose "type: reason" is the form that is kept.
_GNU_EXCEPTION = re.compile(
    r"^terminate called after throwing an instance of '([^']*)'(?: what\(\))?"
)
# Library not loaded: @rpath/Ink.framework/Ink       where only the name matters
UNLOADED_FOLDER = re.compile(r"(?<=not loaded: )\S*/")
# https://example.com/a?b    /data/user/0/app/model.bin    ../src/pool.cc
PATH = re.compile(r"\b[a-z]{2,10}://[^\s'\")]+|(?<![\w.~+-])[\w.~+-]*/[\w.~=+@-]+/[^\s'\"):,]*")
# 0x7c65a15940    3F2504E0-4F89-11D3-9A0C-0305E82C3301    deadbeef01    -12.5
NUMBER = re.compile(
    r"\b0[xX][0-9a-fA-F]+|\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b"
    r"|\b(?=[a-fA-F]*\d)[0-9a-fA-F]{6,}\b|(?<![A-Za-z\d])-?\d+(?:\.\d+)*|\d{3,}"
)
_MASKS = [(UNLOADED_FOLDER, ""), (PATH, "…"), (NUMBER, "N")]
# Fatal Exception: NSRangeException    Il2CppExceptionWrapper
_EXCEPTION_NAME = re.compile(r"\b(?:NS|RCT|Il2Cpp)\w+Exception\w*|\bIl2CppException\w*")
# panicked at src/codec/png.rs:41:9: called `Option::unwrap()` on a `None` value
_PANIC_PLACE = re.compile(
    r"panicked at (?P<folder>(?:[A-Za-z]:)?[^:\n]*[/\\])?(?P<place>[\w.-]+\.rs:\d+)"
)
# library/core/src/    /rustc/1159e78c/library/std/src/thread/    ../src/libcore/
_RUST_LIBRARY = re.compile(r"\blibrary[/\\](?:core|std|alloc)[/\\]src\b|\blib(?:core|std|alloc)\b")
_WORD = re.compile(r"\w+|[<>=!]=|[<>]")


@lru_cache(maxsize=1_024)
def _mask(message: str) -> str:
    return first_words(without_values(without_preamble(message).partition("\n")[0]))


def without_preamble(message: str) -> str:
    message = _GNU_EXCEPTION.sub(r"\1", message)
    preamble = _PREAMBLE.match(message)
    return message[preamble.end() :] if preamble else message


def first_words(text: str) -> str:
    return " ".join(text.split()[:MAX_WORDS]).rstrip("'.")


def without_values(text: str) -> str:
    for pattern, replacement in _MASKS:
        text = pattern.sub(replacement, text)
    return text


def masked(message: str | None) -> str:
    """Return the reason's first line with numbers, pointers and paths masked.

    Stored trace hashes hold the result, so it must not change. Signatures use `gist_of`.
    """
    return _mask(message[:MAX_INPUT]) if message else ""


def bare_exception(message: str | None) -> str:
    """Return the name of the exception, if the message gives that and no reason."""
    if not message or masked(message):
        return ""
    name = _EXCEPTION_NAME.search(message[:MAX_INPUT])
    return name[0] if name else ""


def panic_place(message: str | None) -> str:
    """Return the file's name and the line of a panic, unless it is in Rust's standard library."""
    match = _PANIC_PLACE.search(message[:MAX_INPUT]) if message else None
    if not match or _RUST_LIBRARY.search(match["folder"] or ""):
        return ""
    return match["place"]


def key_words(masked_message: str) -> str:
    """Return a masked message without the case and punctuation that tools change."""
    return " ".join(_WORD.findall(masked_message.lower()))
