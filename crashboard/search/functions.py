"""Recognising a function that was pasted into a search from a frame or a report.

Stacks are searched by short names, without return types and arguments. Most patterns here are
matched against `blank_brackets`, so that nothing inside brackets is taken for a word or a filter.
"""

import re
from collections.abc import Collection

from crashboard.search.frame_lines import read_frame
from ingest.grouping.text.function_names import MAX_NAME, blank_brackets, is_swift, key_name

# "unsigned", "media::Song*", "std::vector<int>", "non-virtual thunk to", "Pool::operator"
_PREFIX = r"""
    void|bool|auto|char|short|int|long|float|double|(?:un)?signed|const|volatile|typename
    | \S+[*&] | \S+>(?:::\w+)* | decltype\s?\(_*\) | (?:\S+::)?operator
    | (?:non-virtual|virtual|covariant\ return)\ thunk\ to | invocation\ function\ for\ block\ in
    | [\w:]+(?=\s+\S+>\()  # A template may return any type.
"""
# "const", "const::$_0::operator()()", "(.cold.1)", "[clone .isra.0]"
_SUFFIX = r"(?:const|volatile|noexcept|&&?)(?:::\S+)? | \(_+\) | \[_+\]"
# " + 48 signature at player.cpp:12:3 [opt]": what frames and debuggers print after a function
_PLACE = r"""
    (?:\s?\+\s?(?:0x[0-9a-f]+|[0-9]+))?
    (?:\s+(?:inlined|doubtful|inferred|signature))*
    (?:\s+at\s[^\s:]+\.\w+(?::[0-9]+){0,2} (?:\s\[_+\])*)?
"""
# "void media::mix<float>(int, char const*) const + 48"    "-[Player play:at:] {closure}"
_FUNCTION = re.compile(
    rf"""(?: (?:[^\s`]+`)? (?:(?:{_PREFIX})\s+){{0,8}} \S+\)(?!\S) (?:\s(?:{_SUFFIX}))*
           | (?:\S+::)?operator\s\S+ | \S+ )
         (?:\s\{{_+\}})? {_PLACE} (?!\S)""",
    re.VERBOSE,
)
_FINAL_PLACE = re.compile(rf"(?<=\S){_PLACE}$", re.VERBOSE)
# "closure #1 in Player.start(at:)"    "Player.volume.getter : Swift.Int"
_SWIFT_WORD = re.compile(
    r"(?:^|`)(?:@objc|@nonobjc|static|merged|specialized|outlined) |\s(?:->|:|in|for|of)\s"
)
# " -is:open", " device:", a quote or an excluded word
_OTHER_TERM = re.compile(r"""\s(?:-?(?P<key>[A-Za-z_]+):(?!:)|"|-[\w"])""")
# "Engine.dylib`mix(int)" from lldb, "(mix(int)+48)" from a tombstone, "player.cpp:12" from a frame
_WRAPPED = re.compile(
    r"[^\s`(]+`(?P<lldb>.+)|\((?P<tombstone>.+)\+[0-9]+\)|(?P<file>[^\s:]+\.\w+)(?::[0-9]+)+"
)


def at_start(text: str, keys: Collection[str]) -> str:
    """Return the function that starts a query, or else no more than its first word."""
    blanked = blank_brackets(text)
    blanked = blanked[: _end_of_free_text(blanked, keys)].rstrip()
    free_text = text[: len(blanked)]
    if read_frame(free_text):
        return free_text
    # Swift's names are prose with no mark at their end, so they take all the words there are.
    if _SWIFT_WORD.search(blanked) and is_swift(free_text.rpartition("`")[2]):
        return free_text
    match = _FUNCTION.match(blanked)
    return text[: match.end()] if match else ""


def stored_names(text: str) -> list[str]:
    """Return what a stack may call this function, in lower case. A phrase has no such name."""
    if frame := read_frame(text):
        return _names_of(frame.function) if frame.function else [(frame.module or "").lower()]
    if at_start(text, ()) != text:
        return []
    place = _FINAL_PLACE.search(blank_brackets(text))
    function = " ".join((text[: place.start()] if place else text).split())
    if wrapped := _WRAPPED.fullmatch(function):
        function = wrapped["lldb"] or wrapped["tombstone"] or wrapped["file"]
    return _names_of(function)


def _names_of(function: str) -> list[str]:
    # A name that is short already does not always survive being shortened again.
    names = [key_name(function), function[:MAX_NAME]]
    return list(dict.fromkeys(name.lower() for name in names if name))


def _end_of_free_text(blanked: str, keys: Collection[str]) -> int:
    for match in _OTHER_TERM.finditer(blanked):
        if not match["key"] or match["key"].lower() in keys:
            return match.start()
    return len(blanked)
