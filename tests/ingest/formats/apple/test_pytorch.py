from tests.ingest.formats.samples import LLDB, names, only, refusal

UNCAUGHT = "libc++abi: terminating due to uncaught exception of type c10::Error: no schema\n"
STACK = (
    "Exception raised from find at /src/find.cpp:81 (most recent call first):\n"
    "frame #0: _Z4findv + 620 (0x102b1495c in Notes)\n"
    "frame #1: <unknown function> + 0x57 (0x102b15000 in /usr/lib/libink.so)\n"
)


def test_an_uncaught_error():
    crash = only(UNCAUGHT + STACK)
    assert crash.message.endswith("c10::Error: no schema")
    assert [(frame.module, frame.function, frame.address) for frame in crash.frames] == [
        ("Notes", "find()", 0x102B1495C),
        ("libink.so", None, 0x102B15000),
    ]


def test_it_stands_beside_the_debuggers_stack():
    stop = "* thread #1, stop reason = signal SIGABRT\n* frame #0: 0x180001000 libc.dylib`abort"
    crash = only(UNCAUGHT + STACK + stop)
    assert (names(crash.frames), names(crash.exception_frames)) == (["abort"], ["find()", None])


def test_an_error_that_was_caught_is_no_crash():
    assert refusal(STACK)
    assert refusal(STACK.partition("\n")[2])
    assert only(STACK + LLDB) == only(LLDB)
