"""Naming the tool behind a stack that no reader understands."""

import re

# Reason:Signal:SIGSEGV(SEGV_MAPERR)     /system/lib/ld-musl-aarch64.so.1     libace.z.so
OPENHARMONY = r"Reason:Signal:SIG|/system/lib/ld-musl-|\.z\.so\b|/data/storage/el\d/bundle/"
#: By a line that only that tool prints. The first that fits is taken.
TOOLS = [
    (re.compile(pattern), name)
    for pattern, name in (
        # ==4100==    at 0x10A8A4: ink::draw() (pen.cc:12)
        (r"== {1,9}+at 0x[0-9A-F]++: ", "Valgrind"),
        (OPENHARMONY, "OpenHarmony"),
        # goroutine 1 [running]:
        (r"goroutine \d++ [^\[\n]{0,60}+\[", "Go's runtime"),
        # Fatal Python error: Segmentation fault
        (r"Fatal Python error: |Windows fatal exception: ", "Python's faulthandler"),
        # 01 000000a1`2b3ff6d0 00007ff6`1c2d5678 ink!main+0x34     ink.exe!main() Line 30
        (r"Child(?:-SP|EBP) ++RetAddr|`[0-9a-f]{8} \w++!|\.(?:exe|dll)!\w", "a Windows debugger"),
        # 0x00007f1c2b8f453c libUnrealEditor-Engine.so!UWorld::Tick()     main Address = 0x10c8f
        (r"\[Callstack\] 0x|LogCore: |!UnknownFunction|\) Address = 0x", "Unreal Engine"),
        (r"Native Crash Reporting|Native stacktrace:", "Mono"),
        # 2: 0xf50bdf v8::internal::Builtin_HandleApiCall() [node]
        (r"-- Native stack trace --|node(?:\.exe)?\]\n", "Node.js"),
        (r"detected by the Java Runtime Environment", "a desktop Java VM"),
        # Internal error: Oops: 96000006 [#1]     RIP: 0010:ink_draw+0x1c/0x40
        (r"Internal error: Oops|\+0x[0-9a-f]++/0x[0-9a-f]", "the Linux kernel"),
        # #0 0x55d1c0ffee00 base::debug::CollectStackTrace()
        (r"base::debug::(?:Collect)?StackTrace", "Chromium"),
        (r"llvm::sys::PrintStackTrace", "LLVM"),
        # @     0x7f1c2b8f553c  ink::Pool::Take()
        (r"@ {1,16}+0x[0-9a-f]{6,16}+  ", "Abseil or glog"),
        (r"Stack trace of thread \d", "systemd-coredump"),
        # /lib/libc.so.6(cfree+0x4c) [0x7f1c2b2f453c]
        (r"\) ?\[0x[0-9a-f]{4,16}+\]", "glibc's backtrace_symbols"),
    )
]
#: Three lines in a row that each have a number and an address.
NUMBERED_STACK = re.compile(r"(?m)(?:^[ \t]{0,20}+#?\d{1,4}+[:#]?\s[^\n]{0,200}?0x[^\n]*+\n?){3}")
ADVICE = (
    "Upload the system's own report of the crash, such as a tombstone or an .ips file, "
    "or a backtrace from lldb or gdb."
)
UNKNOWN_LAYOUT = f"This is a stack trace in a layout that is not read. {ADVICE}"


def name_tool(text: str) -> str | None:
    """Say which tool printed the stack in a text, if it is a known one."""
    for pattern, name in TOOLS:
        if pattern.search(text):
            return f"This is a stack trace from {name}, whose layout is not read. {ADVICE}"
    return None
