"""Splitting text into lines, and taking log prefixes off them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

#: Longer lines are cut: no frame or message needs more.
MAX_LINE = 16_384
MAX_PREFIXES = 4

CLOCK = r"\d\d?:\d\d:\d\d(?:[.,:]\d{1,9})?+(?:Z| ?[+-]\d\d:?\d\d\b| UTC| GMT)?+"
DATE_TIME = rf"(?:\d{{4}}[-/])?\d\d?[-/]\d\d?[ T\t]{CLOCK}"
#: `logcat -v epoch` and `-v monotonic` print seconds.
TIME = rf"(?:(?P<time>{DATE_TIME}|{CLOCK}|\d{{1,10}}\.\d{{3,9}}+):?\s++)?+"
LEVEL = r"(?P<level>[VDIWEFA])"
PID = r"(?P<pid>\d{1,7}+)"
TID = r"(?P<tid>\d{1,7}+)"
UID = r"(?:\w{1,20}+:?\s++)??"
#: With Android Studio's tag column hidden, a tombstone's own words stand where a tag would.
NOT_A_TAG = r"(?!(?:Revision|ABI|Timestamp|Cmdline|pid|uid|Cause|backtrace):)"

LOGCAT_LAYOUTS = [
    re.compile(TIME + layout)
    for layout in (
        # 06-15 15:26:52.592  6317  6317 F DEBUG   : backtrace:
        rf"(?:{UID}{PID}\s++{TID}\s++)?{LEVEL}(?: |\t++){NOT_A_TAG}"
        r"(?P<tag>[^\s:]{1,60}+)(?: *+:(?: |$)|\t)",
        # 04-16 20:48:46.100 F/DEBUG   ( 3700): backtrace:
        rf"(?:(?:\?|[a-z]++\.[\w.:]++)\s++)?{LEVEL}/(?P<tag>[^\s:(]{{0,60}}+) *+"
        rf"(?:\( *+(?:\w{{1,20}}+: *+)?{PID}\))?:(?: |$)",
        # 09-29 10:25:50.204 13444-13444/? A/DEBUG: backtrace:
        rf"{PID}-{TID}/\S*+\s++{LEVEL}/(?P<tag>[^\s:(]{{0,60}}+) *+(?:\( *+\d++\))?:(?: |$)",
        # 2025-03-17 17:50:32.363  8088-8088  DEBUG     crash_dump64     A  backtrace:
        rf"{PID}-{TID}\s++(?P<tag>\S++)\s++(?:\S++\s++)??{LEVEL}(?: {{1,2}}|$)",
        # 2024/12/19 16:11:57.341 11940 16594 Error CRASH backtrace:
        rf"{PID}\s++{TID}\s++(?=(?:Verbose|Debug|Info|Warn|Error|Fatal)\s){LEVEL}\w++"
        r"\s++(?P<tag>\S++) ?",
        # 06-15 15:26:52.592<tab>Google Pixel 8<tab>Error<tab>6317<tab>DEBUG<tab>backtrace:
        rf"[^\t]{{1,80}}+\t{LEVEL}[a-z]++\t{PID}\t(?P<tag>[^\t]{{1,60}}+)(?:\t|$)",
        # F( 3700: 3700) backtrace:
        rf"{LEVEL}\( *+{PID}(?:: *+(?:{TID}|0x\w++))?\)(?P<tag>)(?: |$)",
    )
]
# [ 05-06 14:36:47.000 28800:28800 F/DEBUG    ]
LONG_HEADER = re.compile(
    rf"\[ ++{TIME}(?:\w{{1,20}}+: *+)??{PID}: *+(?:{TID}|0x\w++) "
    rf"{LEVEL}/(?P<tag>[^\s\]]*+) *+\]$"
)
# main.log:212:06-15 15:26:52.592     Line 212: 06-15 15:26:52.592       as found by a search
SEARCH_RESULT = re.compile(r"[^'\"#]{1,100}?(?=(?:\d{4}-)?\d\d-\d\d \d\d:\d\d:\d\d\.\d{3})")
# ```     ```console
FENCE = re.compile(r"(?:`{3,}+|~{3,}+)(?!SIG)\S*+$")
# - [ ] > text     * text     12. text      but not lldb's "* thread #1" or "* frame #0"
LIST_MARK = re.compile(
    r"(?:[-\u2022]|\*(?! ++(?:thread|frame) #)|\d{1,4}+\.) ++(?:\[[ x]\] (?:> )?)?"
)
# F( 3700) backtrace:  (DEBUG)
PROCESS_LAYOUT_TAG = "  (DEBUG)"

OTHER_PREFIX = re.compile(
    "|".join(
        (
            # 2016-01-18 15:21:19.802 App[2188:5392527]    Jan 18 15:21:19 iPad App[21] <Error>:
            rf"(?:(?P<time>{DATE_TIME})|[A-Z][a-z]{{2}} ++\d\d? {CLOCK}|{CLOCK}):?"
            r"(?: [^\[\]:]{1,80}+(?<! )\[\d++(?::\w++)?\](?: <\w++>)?:?| [VDIWEFA])?(?:\s|$)",
            # [  +12 ms]    [DEBUG]    [2024-01-02 03:04:05]    but not [anon:...] or [inlined]
            r"\[(?!anon|[Ii]nlined|opt\]|artificial|vdso|heap|stack|arm|x86|FATAL:)"
            r"[^\[\]]{1,60}+\](?::?(?:\s|$)|(?=\[))",
            # DEBUG  F  backtrace:     ? A: backtrace:       from pidcat, and with columns hidden
            r"(?:[\w.?-]{1,40}+ ++){0,2}?[VDIWEFA](?:  |: |$)",
            # DEBUG   : backtrace:     DEBUG crash_dump64 A backtrace:
            r"(?:DEBUG|CRASH|libc)(?: *+:|(?: ++\S++)?? ++[EFAI])(?: |$)",
            # app-1  |     INFO -     flutter:     ▸     //
            r"(?:[\w.-]{1,40}+ ++)?\| |(?:INFO|ERROR|WARN(?:ING)?) ++- |flutter: |\u25b8 |// ",
        )
    )
)
#: Every line with one of the prefixes above matches this, and few sentences do.
MAY_HAVE_PREFIX = re.compile(
    r"\d++[-/:.]|[\[|/\u25b8]|DEBUG|CRASH|libc|INFO|ERROR|WARN|flutter:"
    r"|\S++\s++[\d|]|(?:\S++\s++){0,2}?[VDIWEFA]\b|[^\t]*+\t[VDIWEFA]|.{0,120}:\d\d:"
)
#: With Markdown's marks, a line starts with one of these, or with a number and a full stop.
MARK_CHARACTERS = "`~|-*\u2022"


@dataclass(slots=True)
class Stamp:
    """What a log says about one of its lines."""

    time: str | None = None
    level: str | None = None
    tag: str | None = None
    pid: str | None = None
    tid: str | None = None


@dataclass(slots=True)
class Line:
    #: With no prefix and no space at either end.
    text: str
    raw: str
    #: None for a line that has no prefix.
    stamp: Stamp | None = None
    #: A reader has taken the line for its own.
    is_read: bool = False

    @property
    def tag(self) -> str | None:
        return self.stamp.tag if self.stamp else None

    @property
    def pid(self) -> str | None:
        return self.stamp.pid if self.stamp else None

    @property
    def is_from_logcat(self) -> bool:
        return bool(self.stamp and self.stamp.level)


def split_prefixes(raw_lines: Iterable[str]) -> list[Line]:
    """Return each line with its log prefix set apart."""
    lines = []
    prefix, stamp = "\n", None
    long_stamp = None
    for raw in raw_lines:
        if not (raw or long_stamp):
            lines.append(Line("", ""))
        elif raw.startswith(prefix):  # a dump's lines mostly share one prefix
            lines.append(Line(raw[len(prefix) : MAX_LINE].rstrip("` ").strip(), raw, stamp))
        elif "[ " in raw and (header := LONG_HEADER.match(raw[:MAX_LINE].strip())):
            long_stamp = _stamp(header)
        elif long_stamp and not raw.strip():
            long_stamp = None
        else:
            line = without_prefix(raw)
            lines.append(line)
            if line.stamp and line.stamp.tag and line.text and raw.endswith(line.text):
                prefix, stamp = raw[: -len(line.text)].rstrip() + " ", line.stamp
            elif long_stamp:
                line.stamp = long_stamp
    return lines


def without_prefix(raw: str) -> Line:
    text = _without_markdown(raw[:MAX_LINE].strip())
    stamp = None
    for _ in range(MAX_PREFIXES):
        if not text or text[0] == "#" or not MAY_HAVE_PREFIX.match(text):
            break
        if match := _logcat_prefix(text):
            message = text[match.end() :].removesuffix(PROCESS_LAYOUT_TAG)
            return Line(message.strip(), raw, _stamp(match))
        if not (match := OTHER_PREFIX.match(text)):
            break
        text = text[match.end() :].lstrip()
        stamp = Stamp(time=match["time"] or (stamp.time if stamp else None))
    return Line(text, raw, stamp)


def _logcat_prefix(text: str, start: int = 0) -> re.Match[str] | None:
    for layout in LOGCAT_LAYOUTS:
        if match := layout.match(text, start):
            return match
    found = SEARCH_RESULT.match(text) if ":" in text and not start else None
    return _logcat_prefix(text, found.end()) if found else None


def _without_markdown(text: str) -> str:
    """Drop Markdown's marks from a line or a table's row. A fence becomes an empty line."""
    if text[:1] not in MARK_CHARACTERS and ". " not in text[:6]:
        return text.strip("` ")
    if FENCE.match(text):
        return ""
    if text.startswith("| ") and text.endswith(" |"):
        return "  ".join(cell.strip(" `") for cell in text[1:-1].split(" | ")).strip()
    if mark := LIST_MARK.match(text):
        text = text[mark.end() :]
    if text.startswith("**") and not text.startswith("***"):
        text = text[2:-2] if text.endswith("**") else text[2:].replace("**", "", 1)
    return text.strip("` ")


def _stamp(match: re.Match[str]) -> Stamp:
    tid = match["tid"] if "tid" in match.re.groupindex else None
    return Stamp(match["time"], match["level"], match["tag"], match["pid"], tid)
