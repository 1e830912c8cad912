"""Cutting from a whole tombstone what is never stored, before its text is split into lines.

Only lines of the very form that debuggerd and xCrash write are cut, all from one writer.
Anything else ends the cut, so a second crash or another process's logging is still read.
"""

import re

from ingest.formats.unwrap.log_prefixes import DATE_TIME

SEPARATOR = "--- --- --- "
#: Follows the separator of a thread whose lines were cut.
LEFT_OUT = "(left out)"
#: The smallest of whole tombstones are larger. An excerpt has too little to cut.
MIN_SIZE = 16_000

#: A log's prefix is a time, which changes, and the rest, which does not.
FIRST_PREFIX = rf"(?P<time>{DATE_TIME})?(?P<writer>.{{0,120}}?) *+"
PREFIX = rf"(?(time){DATE_TIME})(?P=writer) *+"
BLANK = r"\r*+\n"

# memory near x3 ([anon:libc_malloc]):     memory map (2302 entries):     open files:
DUMP_HEADING = r"(?:memory near \w|code around \w|memory map[ :]|stack:\r*+$|open files:).*+\n"
DUMP_WORDS = ("memory ", "code around ", "stack:", "open files:")
# 0000007a109f0ae0 0000007a1805c45e     --->00000000'12c00000-00000000'2abfffff rw-
# #01  db704ce8  00000000     fd 3: socket:[1503893]
DUMP_ROW = r"(?:(?:--->|#\d++ ++)?+[0-9a-f'.]{8,17}+[ -]++[0-9a-f.-]{8}|fd \d++: |--->Fault ).*+\n"
DUMP_LINES = rf"(?:{PREFIX}(?:{DUMP_ROW}|(?:{BLANK}{PREFIX})?+{DUMP_HEADING}))"
DUMPS = re.compile(rf"{FIRST_PREFIX}{DUMP_HEADING}(?P<cut>{DUMP_LINES}++)", re.MULTILINE)

# pid: 12860, tid: 12862, name: Signal Catcher     x0  fffffffffffffffc     5 total frames
THREAD_FIELD = (
    r"(?:[a-z0-9]{2,3}+ ++[0-9a-f]{8}|(?:Cmdline|Executable|pid|ppid|uid|esr|NOTE): "
    r"|tagged_addr_ctrl: |pac_enabled_keys: |\d++ total frames|backtrace:|\r*+$).*+\n"
)
#: The last thread is not matched, so what follows the threads is read as in the whole text.
THREAD = re.compile(
    rf"{FIRST_PREFIX}{SEPARATOR}(?P<cut>[- ]*+{BLANK}(?:{PREFIX}{THREAD_FIELD})++"
    rf"{PREFIX}#00 pc .*+\n(?:{PREFIX}#(?!00)\d++ pc .*+\n)*+"
    rf"{DUMP_LINES}*+(?:{PREFIX}{BLANK})*+)(?={PREFIX}{SEPARATOR})",
    re.MULTILINE,
)


def abridge(text: str) -> str:
    """Return the text without memory dumps, maps and open files, and with a line for a thread."""
    if len(text) < MIN_SIZE or text.startswith("{"):  # Searching all of an .ips would be in vain.
        return text
    text = _cut(text, SEPARATOR, THREAD, f"{LEFT_OUT}\n")
    for word in DUMP_WORDS:
        text = _cut(text, word, DUMPS, "")
    return text


def _cut(text: str, word: str, section: re.Pattern[str], replacement: str) -> str:
    """Replace the group "cut" of each section. Searching for a word of its first line is fast."""
    kept = []
    kept_to = position = 0
    while (found := text.find(word, position)) >= 0:
        match = section.match(text, text.rfind("\n", 0, found) + 1)
        if not match:
            position = text.find("\n", found) + 1 or len(text)
        elif _ends_in_message(text[kept_to:found]):
            break
        else:
            kept += [text[kept_to : match.start("cut")], replacement]
            kept_to = position = match.end()
    return "".join([*kept, text[kept_to:]])


def _ends_in_message(text: str) -> bool:
    """An abort message may quote any of these sections. It ends above the first frame."""
    return "Abort message:" in text.rpartition(" pc ")[2]
