from ingest.crash import Platform
from tests.ingest.formats.samples import names, only

THREADS = """
Thread 0 "notes":

0  0x00007f0000001000 <unknown> in libc.so.6

Thread 3 "worker" crashed:

0 [inlined] [system] 0x0000550000002000 Page.init() in notes at /src/Page.swift:12:5
1 [ra]               0x0000550000002100 closure #1 in run() + 37 in notes
...
5 [ra]               0x00007f0000003000 start_thread + 8 in libc.so.6

Registers:

rax 0x0000000000000000  0
"""


def test_a_bad_pointer():
    crash = only(f"*** Program crashed: Bad pointer dereference at 0x0000000000000018 ***{THREADS}")
    assert (crash.signal, crash.fault_address, crash.platform) == ("SIGSEGV", 0x18, Platform.LINUX)
    assert [(f.module, f.function, f.line, f.is_inlined) for f in crash.frames] == [
        ("notes", "Page.init()", 12, True),
        ("notes", "closure #1 in run()", None, False),
        ("libc.so.6", "start_thread", None, False),
    ]
    assert crash.thread_name == "worker"
    assert [(t.name, names(t.frames)) for t in crash.threads] == [("Thread 0: notes", [None])]


def test_a_trap_has_the_message_above_it_and_no_fault_address():
    crash = only(
        "notes/Page.swift:12: Fatal error: No pen\n\n"
        f"*** Program crashed: Illegal instruction at 0x0000550000002000 ***{THREADS}"
    )
    assert (crash.signal, crash.fault_address) == ("SIGILL", None)
    assert crash.message == "Fatal error: No pen"
