"""A console's last line, pasted with no stack."""

import pytest

from ingest.crash import Kind
from ingest.grouping import sign
from ingest.grouping.trace_hash import hash_trace
from tests.ingest.formats.samples import LLDB, only, refusal

NIL = "Fatal error: Unexpectedly found nil while unwrapping an Optional value"
ASSERTION = "Assertion failed: (size > 0), function run, file graph.c, line 7."
MISSING = "Library not loaded: @rpath/Ink.framework/Ink"
MEMORY = "Message from debugger: Terminated due to memory issue"


@pytest.mark.parametrize("stamp", ["", "2026-03-04 10:11:12.123456+0100 Notes[812:9] "])
@pytest.mark.parametrize(
    ("line", "message", "places"),
    [
        (f"Notes/Page.swift:40: {NIL}", NIL, [("Notes", None, "Page.swift", 40)]),
        (f"Swift/Optional.swift:9: {NIL}", NIL, []),
        (ASSERTION, ASSERTION, [(None, "run", "graph.c", 7)]),
        (
            "-[MTLDebugDevice newBuffer:]:670: failed assertion `length is 0'",
            "failed assertion `length is 0'",
            [(None, "-[MTLDebugDevice newBuffer:]", None, None)],
        ),
        (f"dyld[812]: {MISSING}", MISSING, []),
    ],
)
def test_a_line_alone(stamp, line, message, places):
    crash = only(f"It ends with this:\n{stamp}{line}\n")
    assert crash.message == message
    assert [(f.module, f.function, f.file, f.line) for f in crash.frames] == places


def test_fatal_errors_in_different_places_are_different_issues():
    crashes = [only(f"Notes/{place}: {NIL}") for place in ("A.swift:1", "A.swift:2", "B.swift:1")]
    assert len({sign(crash).key for crash in crashes}) == 3
    assert len({hash_trace(crash) for crash in crashes}) == 3


def test_xcodes_word_of_a_memory_kill():
    crash = only(f"{MEMORY}\nDetails\nFailure Reason: {MEMORY}\n")
    assert (crash.kind, sign(crash).title) == (Kind.MEMORY, "Killed over a memory issue")


@pytest.mark.parametrize("line", [ASSERTION, MEMORY])
def test_beside_a_report_it_is_no_second_crash(line):
    assert only(f"{line}\n{LLDB}").format == "lldb"


def test_a_compilers_fatal_error_is_no_crash():
    assert refusal("Notes/page.m:4:9: fatal error: 'ink.h' file not found")
