"""CPU to read a report inside a bug report's thread, beside that for the report alone."""

import time
from pathlib import Path

from ingest.formats import read
from tests.benchmarks.measuring import Row
from tests.benchmarks.workload import Workload

#: 140 lines of Markdown, with quotes, code and links.
THREAD = Path(__file__).with_name("bug_thread.md")
ROUNDS = 500


def in_thread(report):
    return THREAD.read_bytes().replace(b"REPORT", b"```\n" + report + b"```")


def backtrace(stack):
    """Return what lldb prints for one of the workload's stacks."""
    lines = ["* thread #7, name = 'Worker', stop reason = EXC_BAD_ACCESS (code=1, address=0x18)"]
    for number, (pc, place) in enumerate(stack):
        function, _, offset = place.rpartition("+")
        lines.append(f"    frame #{number}: {0x104000000 + pc:#018x} Bench`{function} + {offset}")
    return "".join(f"{line}\n" for line in lines).encode()


def milliseconds(data):
    start = time.process_time()
    read(data)
    return (time.process_time() - start) * 1000


def measure(folder, scale):
    workload = Workload()
    reports = {
        "a tombstone": next(workload.recurring(1)),
        "an lldb backtrace": backtrace(workload.stacks[0]),
    }
    for name, report in reports.items():
        pasted = in_thread(report)
        (expected,), (found,) = read(report).crashes, read(pasted).crashes
        assert found.frames == expected.frames
        alone, in_prose = [], []
        for _ in range(max(int(ROUNDS * scale), 10)):
            alone.append(milliseconds(report))
            in_prose.append(milliseconds(pasted))
        yield Row(f"Reading {name} in prose / alone", min(in_prose), min(alone), "ms", 2)
