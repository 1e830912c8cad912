"""The lines of a sanitizer's report, other than its frames."""

import re

from ingest.formats.fields.frames import HEX

SANITIZER = r"(?:(?:HW)?Address|Thread|Memory|UndefinedBehavior|Leak|Realtime|Type)Sanitizer"

# ==4242==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000030 at pc 0x55d1c0
# WARNING: ThreadSanitizer: data race (pid=4242)
# ==4242==AddressSanitizer CHECK failed: sanitizer_posix.cpp:61 "((size)) != (0)" (0x0, 0x0)
HEADLINE = re.compile(
    rf"(?:(?:ERROR|WARNING): ?{SANITIZER}: ++(?=[A-Za-z])"
    rf"|(?<!SUMMARY: )\b{SANITIZER}:? (?=CHECK failed|[\w-]{{1,40}}+ on (?:unknown )?address 0x))"
    r"(?P<description>.*)"
)
# pen.cpp:17:3: runtime error: signed integer overflow: 1 + 2147483647 cannot be represented
UBSAN_HEADLINE = re.compile(
    r"(?:(?<=:\d)|(?<=:\d\d)|(?<=:\d{3})|(?<=:\d{4})|(?<=:\d{5})|(?<=[0-9a-f]\))|(?<=<unknown>))"
    r": runtime error: (?P<description>.+)"
)
# ==4242==     (pid=4242)
PID = re.compile(r"(?:== ?|\(pid=)(?P<pid>\d{1,9})(?:==|\))")
# READ of size 8 at 0x602000000030 thread T3 (Worker)
# Write of size 4 at 0x7b0400000004 by thread T1 (mutexes: write M0):
# Modifying access of Swift variable at 0x00010fc26110 by thread T26:
ACCESS = re.compile(
    r"(?:(?:READ|WRITE|(?:Atomic )?(?:[Rr]ead|[Ww]rite)) of size \d++"
    r"|(?:Modifying|Mutating|Read-only) access(?: of [\w ]{1,80}?)?) at 0x[0-9a-f]"
)
# thread T3 (Worker)
THREAD_NAME = re.compile(r"thread T\d++ \((?!mutexes:)(?P<name>.{1,100})\)$")
# freed by thread T0 here:     Previous read of size 4 at 0x7b0400000004 by main thread:
HEADING = re.compile(
    r"(?:previously )?(?:allocated|freed) (?:by thread |here:)"
    r"|Previous [\w -]{1,100} at 0x[0-9a-f]++ by "
    r"|Location is [\w ]{1,100} (?:allocated|created) by "
    r"|Thread T\d.{0,200} created by |Mutex M\d++ |As if synchronized via "
    r"|Uninitialized value was (?:stored|created)|Memory was marked as uninitialized"
)
# 0x602000000030 is located 0 bytes inside of 16-byte region [0x602000000030,0x602000000040)
# Cause: use-after-free     ==4242==The signal is caused by a READ memory access.
DIAGNOSIS = re.compile(
    r"(?:==\d++==)?(?:Cause: )?(?P<text>(?<=Cause: )[a-z-]++(?: [a-z-]++)?$"
    r"|(?:Address )?0x[0-9a-f]++ is located .*|Location is .*|The signal is caused by .*"
    r"|Hint: (?:pc|address|this fault) .*|\[\d++, \d++\) .* <== Memory access .*"
    r"|Cycle in lock order graph: .*)"
)
# SUMMARY: AddressSanitizer: heap-use-after-free /src/pen.cpp:17:3 in ink::Pen::draw(int)
SUMMARY = re.compile(
    rf"SUMMARY: {SANITIZER}: (?P<error>(?:Swift access |data )race(?: on vptr)?|thread leak"
    r"|[\w-]++)(?: \([a-z /]++\))?\s*+(?P<place>.*)"
)
# ERROR: LeakSanitizer: detected memory leaks     Direct leak of 16 byte(s) in 1 object(s)
LEAK = re.compile(
    r"LeakSanitizer: detected memory leaks|(?:D|Ind)irect leak of \d|Sanitizer: \d++ byte\(s\) leak"
)
# SEGV on unknown address 0x000000000008 (pc 0x55d1c0 bp 0x7ffdda88b510 sp 0x7ffdda88b510 T0)
FAULT_ADDRESS = re.compile(rf" on (?:unknown )?address 0x(?P<address>{HEX}) ")
REGISTER = re.compile(rf"\b(?P<name>pc|bp|sp) 0x(?P<value>{HEX})(?= )")
# The space before "#1 0x55d1c0" or "freed by thread T0 here:", but not that in "closure #1 in"
LOST_BREAK = re.compile(
    r"\s(?<!closure )(?<!revious )(?<!tomic )(?<!reviously )(?<!Address )"
    r"(?=#\d{1,6}+ (?!in |\((?!\d++\))|pc )|SUMMARY: |(?:==\d{1,9}+==)|WARNING: Thread"
    r"|(?:READ|WRITE|Read|Write) of size |Modifying access |Previous \w|Location is |As if sync"
    r"|(?:previously )?(?:freed|allocated) (?:by thread T\d++ (?:\([^()]{0,99}+\) )?)?here:"
    r"|(?:Address )?0x[0-9a-f]{1,16}+ is located |Thread T\d++ (?:\(|created by)|Shadow bytes "
    r"|\w{1,30}Sanitizer can not provide)"
)
