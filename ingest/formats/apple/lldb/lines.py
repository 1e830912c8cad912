"""The lines that lldb and Xcode's debugger print."""

import re

from ingest.crash import Crash, Frame
from ingest.formats.apple.frame_symbols import OFFSET, integer
from ingest.formats.fields.frames import HEX, module_name, name_frame, set_source
from ingest.formats.fields.prose import without_remark
from ingest.formats.fields.signals import ACCESS_CODES

# frame #5: 0x00000002423f4414 libBNNS.dylib`BNNSGraphContextExecute_v2 + 480
FRAME = re.compile(
    rf"frame #(?P<number>\d{{1,6}}):\s*+(?:0x[0-9a-f]*+\.++\s*+|0x(?P<address>{HEX})\s*+)?"
)
# #5  0x00000002423f4414 in BNNSGraphContextExecute_v2 ()     #5  libBNNS.dylib`BNNSGraph...
NAVIGATOR_FRAME = re.compile(
    rf"(?:\* )?#(?P<number>\d{{1,6}}):?\s++(?:(?:0x(?P<address>{HEX})|\(null\))\s++in\s++"
    rf"|(?:0x(?P<address_>{HEX})\s++)?(?=[\w$.+-]++`\S)"
    r"|(?:in )?(?!0x|pc )(?=.+(?: \(\)| at [^:]{1,300}+:\d{1,9}+)$))"
)
# Example App`main     libfoo.so`
MODULE = re.compile(r"(?P<module>[^`(=]{1,200}+(?:\([\w ]++\)[^`(=]*+)?)`")
# [opt] [inlined]
FLAGS = (" [opt]", " [inlined]", " [artificial]", " [async]", " [synthetic]")
# main.c:14:10     /Users/me/My App/main.swift:3
SOURCE = re.compile(r"(?P<file>(?:[A-Za-z]:)?[^:()\"]++):(?P<line>\d{1,9})(?::\d++)?")
# (self=0x600003405910, _cmd=     (, data=192000 bytes)     ((null)=
ARGUMENT_VALUES = re.compile(r"\((?:, )*+(?:[\w$.#]*+|\(null\))=(?!=)")

# #3 0x55d1 in run /src/graph.c:12:3     #4 0x55d2 in main (/bin/app+0x1234)
SANITIZER_TAIL = re.compile(r"\+0x[0-9a-f]++\)|\.\w{1,5}+:\d{1,9}+(?::\d++)?$")

# EXC_BAD_ACCESS (code=1, address=0x13e59c000)
EXCEPTION = re.compile(r"(?P<name>EXC_[A-Z_]++)(?: ?\(code=(?P<code>\w++))?")
# signal SIGSEGV: invalid address (fault address: 0x8)
SIGNAL = re.compile(r"(?:signal:? )?\"?(?P<name>SIG[A-Z]{2,6}+)\b(?:: (?P<cause>[^(]++))?")
FAULT_ADDRESS = re.compile(rf"address(?:=|: ?)0x(?P<address>{HEX})")
# breakpoint 1.1     step over     signal SIGSTOP
PAUSE = re.compile(
    r"(?:hit |internal )?(?:breakpoint|watchpoint|step|instruction step|trace|exec|v?fork|none"
    r"|shared-library|processor trace|one-shot|User Expression|Main Thread Checker)\b"
    r"|(?:signal )?SIG(?:STOP|INT|TSTP|CONT|CHLD|WINCH|USR\d)|signal \d++$"
)


def parse_frame(text: str) -> tuple[int, Frame] | None:
    """Return the number and the frame on a line of `bt`, or of Xcode's debug navigator."""
    if match := FRAME.search(text):
        address = match["address"]
    elif match := NAVIGATOR_FRAME.match(text):
        if " at " not in text and SANITIZER_TAIL.search(text):
            return None
        address = match["address"] or match["address_"]
    else:
        return None
    frame = Frame(address=int(address, 16) if address else None)
    return int(match["number"]), parse_symbol_into(frame, text[match.end() :])


def parse_symbol_into(frame: Frame, text: str) -> Frame:
    """Fill in a frame from "module`function(arguments) + offset at file:line [flags]"."""
    text = without_remark(text)
    if module := MODULE.match(text):
        frame.module, text = module["module"].strip(), text[module.end() :]
    elif " " not in text and text.endswith((".so", ".dylib", ".oat", ".odex")):
        frame.module, text = module_name(text), ""
    elif " from /" in text:  # as gdb prints it
        text, _, path = text.rpartition(" from ")
        frame.module, frame.path = module_name(path), path
    text = _take_source(frame, _take_flags(frame, text).removesuffix(" ()"))
    text = _take_offset(frame, _take_flags(frame, text))  # Xcode puts them before the source
    # Before version 21, lldb printed "outer [inlined] inner".
    _, inlined, inner = text.rpartition(" [inlined] ")
    frame.is_inlined |= bool(inlined)
    values = ARGUMENT_VALUES.search(inner)
    function = inner[: values.start()] if values else inner
    if function.startswith("___lldb_unnamed_") and "$$" in function:
        frame.module = frame.module or function.partition("$$")[2]
    return name_frame(frame, text.strip(), function.strip())


def _take_flags(frame: Frame, text: str) -> str:
    for _ in FLAGS:
        if text.endswith(FLAGS):
            frame.is_inlined |= text.endswith(" [inlined]")
            text = text.rpartition(" ")[0]
    return text


def _take_source(frame: Frame, text: str) -> str:
    before, at, place = text.rpartition(" at ")
    if not (at and (source := SOURCE.match(place))):
        return text.removesuffix(" at <compiler-generated>")
    set_source(frame, source["file"], source["line"])
    return before


def _take_offset(frame: Frame, text: str) -> str:
    before, plus, rest = text.rpartition(" + ")
    offset = OFFSET.match(rest)
    if not (plus and offset) or " [inlined] " in rest or rest.endswith(")"):
        return text
    frame.function_offset = integer(offset["digits"])
    return before


def is_pause(reason: str) -> bool:
    """Tell whether a stop reason is the debugger's doing, and so no crash."""
    return bool(PAUSE.match(reason))


def set_stop_reason(crash: Crash, reason: str) -> None:
    if exception := EXCEPTION.match(reason):
        crash.exception, crash.code = exception["name"], exception["code"]
        if crash.exception == "EXC_BAD_ACCESS":
            crash.code = ACCESS_CODES.get(crash.code, crash.code)
        elif crash.exception == "EXC_RESOURCE":
            crash.causes.append(reason)  # It names the resource and its limit.
    elif signal := SIGNAL.match(reason):
        crash.signal = signal["name"]
        if signal["cause"]:
            crash.causes.append(signal["cause"].strip())
    elif reason.startswith("ESR_EC_"):  # a core file's stop on Apple silicon
        crash.code = reason.partition(" ")[0]
    elif reason == "hit program assert":
        crash.causes.append(reason)
    else:
        crash.message = reason.strip('"')
        return
    if fault := FAULT_ADDRESS.search(reason):
        crash.fault_address = int(fault["address"], 16)
