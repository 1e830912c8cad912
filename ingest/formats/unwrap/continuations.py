"""Telling a report's own lines from the continuation lines that hard wrapping made."""

import re

from ingest.formats.unwrap.log_prefixes import Line
from ingest.formats.unwrap.lost_breaks import FRAME, FRAME_START, HEADING

# at a.B.c(B.kt:1)     native: #00 pc     "main" prio=5     waiting to lock <0x01>     sysTid=41
# java.lang.IllegalStateException
JAVA_LINE = (
    r"at [\w$]++\.[\w$.<>-]++!? ?\(|native: #|\"[^\"]{1,99}+\" (?:daemon |prio=|tid=|sysTid=)"
    r"|(?:locked|waiting to lock|waiting on|sleeping on) <|(?:group|sysTid|held mutexes)="
    r"|(?:[a-z]\w*+\.)++[\w$]{0,99}?Exception\b"
)
#: A line that starts like this surely begins something new.
SURE_START = re.compile(f"{FRAME}|{HEADING}|{JAVA_LINE}")
#: So does one of these, which gdb, Rust and the Dart VM print between a report's other lines.
# #2  draw (pen=0x0)     No locals.     count = 3     (gdb) bt     Thread 2 (LWP 4123):
# 3: 0x55d1c0ffee00 - draw     3: ink::draw     pc 0x0000000110072a2c fp 0x000070000f310cf8
# Read of size 8 by thread 4       from Xcode's issue navigator
# ink/ink#1 0x55d1c0ffee00 in draw       GitHub took the frame's number for an issue's
CONSOLE_START = re.compile(
    r"#\d{1,6}+ {1,2}+(?:<signal |[\w:~]{1,200}+(?:<| \())|No (?:locals|symbol table)"
    r"|[\w$]{1,80}+ = (?!')|\(gdb\)|Thread \d++ \((?:Thread|LWP)|-{2,3}Type "
    r"|\d{1,4}+: ++(?:0x[0-9a-f]++ - |<|\w++(?:::|$))|pc 0x[0-9a-f]++ fp |-- E(?:ND|nd) "
    r"|(?:(?:Read|Write) of size \d++|[\w-]{1,20}+ access|Heap block allocated) by thread \d"
    r"|[\w.-]{1,100}+/[\w.-]{1,100}+#\d{1,6}+ "
)
#: These show only in the raw line: Godot's frame numbers, and the indent of Rust's source lines.
RAW_START = re.compile(r"[\s`]*+\[ {0,2}\d{1,3}+\] |.{0,40}? {12}at ")
# Kernel Release: '6.12'     x4  0000007f     0x1043ff408 <+0>:     libc.dylib`abort:     ---
LIKELY_START = re.compile(
    r"(?:[A-Za-z][\w /-]{0,30}+|libc\+\+abi[.a-z]*+):(?:\s|$)|"
    r"\w{2,3}+:? ++(?:0x)?[0-9a-f]{8}|[^`]++`.*:$"
    r"|(?:-> *+)?0x[0-9a-f]++(?: <|:)|---|\.\.\.$|#\d++(?! in )\s|(?:\*\*\* ){7}"
    r"|\d++(?:\s\s|\t| \?\?\?\s|<[\w .-]++>\s)"
)
# /system/lib64/libc.so (abort+160, pc 7afe8)       a frame with no number, or a numbered one's path
DEVICE_PATH = re.compile(r"/(?:apex|data|system|system_ext|vendor|product|odm)/")
# (BuildId: 58dc)     + 1560     at notify.c:40
FIELD = re.compile(r"\((?:BuildId|offset)\b|\+ \d++$|at [^\s:]++:\d[\d:]*+$")
# (draw+8)     (ink::Pen::draw(int,     [arm64-v8a]
SYMBOL = re.compile(r"\([\w.$]++(?:\+\d|::)|\[(?:arm|x86)")
# #03     #03 pc     ... (BuildId:     ... +     ... at     Build fingerprint:
UNFINISHED = re.compile(
    r"(?:#\d\d++|pc|\((?:BuildId:|offset)| \+| at|fingerprint:|>>>|, fault|fault addr"
    r"| fp 0x[0-9a-f]++)$"
)
# #03 pc 0001a9c6     #03 0x0001a9c6
PATHLESS = re.compile(r"(?:pc (?:0x)?|#\d\d++ 0x|^(?=.{8}))[0-9a-f]++$")
# /system/lib64/libc.so     libc.so (abort+160)     <unknown>
PATH = re.compile(r"[<\[]|\S*?(?:/|\.so)")
# ... (offset     ... 0x000000011822e28d
WHOLE_FIELD = re.compile(r"(?:\(BuildId:|\(offset|(?: 0x|pc )[0-9a-f]{16}|\.so:\d++|,)$")
# ... libflutter.so     ... (abort+160)     ... + 160
FINISHED = re.compile(r"(?:\.so|[0-9a-f][)\]]| \+ \d++)$")
# #03 0x0001a9c6 /system/lib/libc.so
NDK_STACK_FRAME = re.compile(r"#\d\d++ 0x[0-9a-f]++ /")
# /src/pen.cpp:17:3     ??:0:0
SOURCE_LINE = re.compile(r"\S*?:\d++:\d++$")
#: The patterns for the end of a line need no more of it.
END = 24

#: A line, and those below it up to a blank one or to the next of a report's own.
Block = list[Line]


def blocks(lines: list[Line]) -> list[Block]:
    found: list[Block] = []
    for line in lines:
        if found and _belongs(line, found[-1]):
            found[-1].append(line)
        else:
            found.append([line])
    return found


def _belongs(line: Line, block: Block) -> bool:
    above = block[-1]
    if not (above.text or above.stamp) or is_start(line):
        return False
    if DEVICE_PATH.match(line.text):
        return "#" in block[0].text or not above.text or awaits(above, line)
    return True


def is_from_ndk_stack(lines: list[Line]) -> bool:
    """Tell whether the lines between frames are their functions and sources."""
    has_frames = any(NDK_STACK_FRAME.match(line.text) for line in lines)
    return has_frames and any(SOURCE_LINE.match(line.text) for line in lines)


def is_start(line: Line) -> bool:
    stamp, raw = line.stamp, line.raw
    if stamp and (stamp.level or stamp.time):
        return True
    if not raw:
        return False
    if ("[" in raw or "  at " in raw) and RAW_START.match(raw):
        return True
    return bool(SURE_START.match(line.text) or CONSOLE_START.match(line.text))


def is_frame(line: Line) -> bool:
    text = line.text.removeprefix("native: ")
    return bool(FRAME_START.match(text) or DEVICE_PATH.match(text))


def opens_message(line: Line) -> bool:
    return "Abort message: '" in line.text or "reason: '" in line.text


def is_field(line: Line) -> bool:
    """Tell whether a line starts with a part of a frame that always follows a space."""
    return bool(FIELD.match(line.text))


def is_tail(line: Line) -> bool:
    """Tell whether a line starts as only the rest of a frame does."""
    return is_field(line) or bool(SYMBOL.match(line.text))


def ends_field(line: Line) -> bool:
    """Tell whether a line ends with a part of a frame that a space always follows."""
    return bool(WHOLE_FIELD.search(line.raw[-END:]))


def awaits(line: Line, following: Line) -> bool:
    """Tell whether a line ends where none of a report's lines does."""
    end = line.text[-END:]
    return bool(UNFINISHED.search(end) or (PATHLESS.search(end) and PATH.match(following.text)))


def may_continue(line: Line, following: Line) -> bool:
    text = following.text
    if line.text.endswith(",") or awaits(line, following):
        return not text[:1].isupper() or not LIKELY_START.match(text)
    # Prose, or the number of a table's next row.
    is_apart = (text[:1].isupper() or text.isdecimal()) and FINISHED.search(line.text[-END:])
    return not (is_apart or LIKELY_START.match(text))
