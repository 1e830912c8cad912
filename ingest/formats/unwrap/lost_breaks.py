"""Putting back the line breaks that were escaped, or turned into spaces."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ingest.formats.unwrap.log_prefixes import DATE_TIME

FRAME = "|".join(
    (
        # #03 pc 0001a9c6     Stack frame #03 pc 0001a9c6     4<tab>#03 pc 0001a9c6
        r"(?:Stack frame |^\d{1,3}+\s)?#\d{1,5}+\s{1,9}+pc\b",
        # * frame #3:
        r"(?:\* )?frame #\d{1,6}+:",
        # #3  0x0000000100801234
        r"#\d{1,5}+\s{1,9}+0x[0-9a-f]{8,16}+\b",
        # #3 draw pen.c:17 (libink.so+0x1a2c)       from TSan
        r"(?<!closure )#\d{1,5}+ (?!in |0x)[^\n#]{1,300}?\+0x[0-9a-f]{1,16}+\)",
        # /system/lib64/libc.so:472112 abort       from Bugsnag
        r"/[^\s:]{1,300}+(?<=\.so):\d{1,19}+(?!\S)",
        # libc  +0x060040       from Sentry
        r"[\w.+-]{1,60}+ {1,40}+\+0x[0-9a-f]{6}",
        # 3   Example App     0x1008       but not a sanitizer's "READ of size 8 at 0x6020"
        r"(?<!of size )"
        r"\d{1,5}+\s{1,9}+[A-Za-z_?<][^\s:]{0,60}+(?: [^\s:]{1,60}+){0,3}?\s{1,60}+0x[0-9a-f]{4}",
    )
)
# Build fingerprint:     * thread #1     Thread 0 Crashed:     0x10211c000 - 0x1024b3fff
HEADING = (
    r"(?:\* )?thread #\d|\(lldb\)(?: |$)|Process \d++ (?:stopped|launched)"
    r"|Fatal signal \d|signal \d++ \("
    r"|Thread \d++(?: name| Crashed| Queue ?)?:|Thread \d++ crashed with|\d++ total frames"
    r"|\*\*\* (?:Terminating|First)|pid: \d|0x[0-9a-f]{4,16}+ {1,12}+- {1,12}+0x"
    r"|(?:[xr]0|[er]ax) {1,3}+[0-9a-f]{8}|(?:de)?allocated by thread \d|Target \d++: "
    r"|[0-9A-F]{8}-[0-9A-F-]{27,36}+ {1,9}+0x"
    r"|(?:Build fingerprint|Revision|ABI|Timestamp|Process uptime|Cmdline|uid|Cause|Abort message"
    r"|Crash type"
    r"|backtrace|Incident Identifier|Crash ?Reporter Key|Hardware Model|Path|Identifier|Role"
    r"|(?:Parent |Responsible |Terminating )?Process|(?:OS |Report |Baseband )?Version|User ID"
    r"|Date/Time|Launch Time|(?:Code|Release) Type|Exception (?:Type|Subtype|Codes|Note)"
    r"|Crashed Thread|Triggered by Thread|Termination Reason|Application Specific Information"
    r"|VM Region Info|Last Exception Backtrace|Binary Images):"
)
FRAME_START = re.compile(FRAME)
FRAME_ANYWHERE = re.compile(rf"(?<!\S)(?:{FRAME})")
# ... (abort+160) #01 pc 0001a9c6 ...     ... 06-15 15:26:52.592  6317 ...
LOST_BREAK = re.compile(
    rf"(?:(?<!\S)|(?=#\d\d++ ++pc))"
    rf"(?:(?<!: )(?P<prefix>{DATE_TIME}\s{{1,9}}+(?:\d++[ -]|[VDIWEFA]/)"
    rf"|[VDIWEFA]/\w{{1,30}}+ {{0,9}}+[(:])|(?P<frame>{FRAME})|{HEADING})"
)
#: The frames of these are too plain to be told from prose, so it takes a heading on their line.
CONSOLE_HEADINGS = ("(gdb) ", "stack backtrace:", "= CRASH =", ": Program crashed")
CONSOLE_BREAK = re.compile(
    r"(?<!\S)(?:#\d{1,5}+ |\(gdb\)|Thread \d++ [(\"]|Program (?:received|terminated)"  # gdb
    r"|\d{1,4}+: ++(?:0x|<|\w++(?:::|\s|$))|stack backtrace:|note: "  # Rust
    r"|pc 0x|si_signo=|version=|pid=\d|-- End of"  # Dart
    r"|\[ {0,2}\d{1,3}+\] |Engine version|Dumping the|-- END OF)"  # Godot
)
# 0x10211c000 - 0x1024b3fff Example arm64 <debeff4e26534f38e59bc9de7b8daade> /path/Example
ONE_IMAGE = re.compile(r"\s*+0x[0-9a-f]++ ++- ++0x[^:]*+$")
# \n   \"   \u003c
ESCAPE = re.compile(r"\\(?:(?P<letter>[nrt\"'/\\])|u00(?P<ascii>[2-7][0-9a-fA-F]))")
ESCAPED = {"n": "\n", "r": "", "t": "\t"}

#: A frame that starts further into a line has more than a log's prefix before it.
MAX_PREFIX = 120
#: A shorter line is not searched for lost breaks.
MIN_COLLAPSED = 100
#: A heading with a log's prefix is shorter than this.
MIN_COLLAPSED_CONSOLE = 250


def split(text: str) -> Iterator[str]:
    for line in text.split("\n"):
        if len(line) < MIN_COLLAPSED:
            yield line
        elif "\\" in line and _is_escaped_report(line):
            yield from ESCAPE.sub(_unescape, line.strip(' ",')).split("\n")
        elif _has_console_heading(line):
            yield from _cut_at([start.start() for start in CONSOLE_BREAK.finditer(line)], line)
        elif _may_be_collapsed(line):
            yield from _cut_at_lost_breaks(line)
        else:
            yield line


def _is_escaped_report(line: str) -> bool:
    """Tell a report in a string literal from a frame that has a string among its arguments."""
    rest = line.partition("\\n")[2]
    if rest and _has_console_heading(line):
        return True
    return bool(FRAME_ANYWHERE.search(ESCAPE.sub(_unescape, rest)))


def _has_console_heading(line: str) -> bool:
    return len(line) > MIN_COLLAPSED_CONSOLE and any(words in line for words in CONSOLE_HEADINGS)


def _unescape(escape: re.Match[str]) -> str:
    if letter := escape["letter"]:
        return ESCAPED.get(letter, letter)
    return chr(int(escape["ascii"], 16))


def _may_be_collapsed(line: str) -> bool:
    """Rule out most lines at little cost."""
    first = line.find("#")
    if first >= 0:
        return first != line.rfind("#") or first > MAX_PREFIX
    addresses = line.count("0x")
    if addresses == 2 and ONE_IMAGE.match(line):
        return False
    return addresses > 1 or line.count(": '") > 1 or line.count(".so:") > 1


def _cut_at_lost_breaks(line: str) -> Iterator[str]:
    starts = list(LOST_BREAK.finditer(line))
    frames = sum(bool(start["frame"]) for start in starts)
    if frames < 2 and len(starts) < (3 if frames else 5):
        starts = []
    return _cut_at([start.start() for start in starts], line)


def _cut_at(positions: list[int], line: str) -> Iterator[str]:
    cuts = [0, *positions, len(line)]
    return (line[start:end] for start, end in pairwise(cuts) if start < end)
