"""What is where in the binaries of tests/fixtures/binaries, and crashes in them.

The README.md beside those binaries describes them.
"""

import uuid
from pathlib import Path
from typing import NamedTuple

BINARIES = Path(__file__).parents[1] / "fixtures" / "binaries"

# Android, arm64.
UNSTRIPPED = BINARIES / "android-arm64/libcrashy.so"
STRIPPED = BINARIES / "android-arm64/libcrashy.stripped.so"
DEBUG = BINARIES / "android-arm64/libcrashy.so.debug"
SYMBOL_FILE = BINARIES.with_name("symbols") / "libcrashy.so.sym"
BUILD_ID = "47866357fc3cd1debe192e77b574784949c9ef99"
#: Another build with every function in the same place, and one with every function elsewhere.
PATCHED = BINARIES / "android-arm64-patched/libcrashy.so"
PATCHED_ID = "e543f925438fbb3d34cf065cc2f853b7128aca2c"
OTHER = BINARIES / "android-arm64-other/libcrashy.so"
OTHER_ID = "34f25335c59fcc82e4d525eb43fca6f89055235e"

# iOS, arm64.
DYLIB = BINARIES / "ios-arm64/libcrashy.dylib"
DSYM = BINARIES / "ios-arm64/libcrashy.dylib.dSYM"
DSYM_FILE = DSYM / "Contents/Resources/DWARF/libcrashy.dylib"
UUID = "4c4c444b55553144a168c432c8f3b887"
PATCHED_DYLIB = BINARIES / "ios-arm64-patched/libcrashy.dylib"
PATCHED_UUID = "4c4c44cb55553144a1720360dad3b1f8"
#: The same dylib, with one for the x86_64 simulator.
FAT = BINARIES / "ios-fat/libcrashy.dylib"
SIMULATOR_UUID = "4c4c445855553144a14281ab276397de"


class Call(NamedTuple):
    function: str
    line: int
    is_exported: bool


#: The stack of a bad read, top first.
STACK = [
    Call("crashy::read_tensor(int const volatile*, int)", 18, False),
    Call("crashy::run_kernel(int const volatile*, int)", 23, False),
    Call("crashy::schedule(int const volatile*, int)", 29, False),
    Call("crashy::Model::run(int)", 38, True),
    Call("crashy_invoke", 45, True),
]
FUNCTIONS = [call.function for call in STACK]
#: That stack's (function start, pc) by folder. Android's callers are as a tombstone prints them,
#: inside the call; Apple's are return addresses.
PLACES = {
    "android-arm64": [(0x44F4, 0x44F4), (0x4508, 0x4518), (0x452C, 0x4554), (0x456C, 0x4578), (0x4588, 0x459C)],
    "android-arm": [(0x42EC, 0x42EC), (0x42F8, 0x4303), (0x4310, 0x4327), (0x4334, 0x433B), (0x4344, 0x434F)],
    "android-x86": [(0x4400, 0x440C), (0x4420, 0x4446), (0x4460, 0x4499), (0x44B0, 0x44D0), (0x44E0, 0x4506)],
    "android-x86_64": [(0x4530, 0x453A), (0x4550, 0x455E), (0x4570, 0x4592), (0x45A0, 0x45AB), (0x45C0, 0x45D4)],
    "ios-arm64": [(0x4000, 0x4004), (0x4014, 0x4028), (0x4038, 0x4064), (0x4078, 0x4088), (0x4094, 0x40AC)],
    "ios-x86_64": [(0x380, 0x38A), (0x3A0, 0x3AF), (0x3C0, 0x3E3), (0x3F0, 0x3FC), (0x410, 0x425)],
}  # fmt: skip
PCS = [pc for _, pc in PLACES["android-arm64"]]
#: `rdsvl`, which needs SME, at the start of crashy_vector_length in the Android arm64 build.
SME_PC = 0x45D8


def tombstone(pcs=PCS, build_id=BUILD_ID, *, pid=4242, release="15", signal="SIGSEGV"):
    """Return a tombstone with no names. With the default pcs, its stack is STACK."""
    cause = {
        "SIGSEGV": "signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x0000000000000010",
        "SIGILL": "signal 4 (SIGILL), code 1 (ILL_ILLOPC), fault addr 0x0000007b2c4045d8",
    }[signal]
    suffix = f" (BuildId: {build_id})" if build_id else ""
    library = "/data/app/com.example.crashy/lib/arm64/libcrashy.so"
    lines = [
        "*** *** *** *** *** *** *** *** *** *** *** *** *** *** *** ***",
        f"Build fingerprint: 'example/phone/phone:{release}/AB1C.250101.001/1:user/release-keys'",
        "ABI: 'arm64'",
        f"pid: {pid}, tid: {pid}, name: example.crashy  >>> com.example.crashy <<<",
        cause,
        "backtrace:",
        *(f"      #{n:02} pc {pc:016x}  {library}{suffix}" for n, pc in enumerate(pcs)),
    ]
    return "\n".join(lines) + "\n"


def lldb_backtrace(load_address=0x104A3C000, *, image_list=False):
    """Return what lldb prints for STACK in the stripped iOS dylib."""
    lines = [
        "(lldb) bt",
        "* thread #1, queue = 'com.apple.main-thread', stop reason = EXC_BAD_ACCESS (code=1, address=0x10)",
    ]
    for n, (call, (start, pc)) in enumerate(zip(STACK, PLACES["ios-arm64"], strict=True)):
        name = call.function if call.is_exported else f"___lldb_unnamed_symbol{n + 4}"
        lines.append(
            f"  {' ' if n else '*'} frame #{n}: 0x{load_address + pc:016x} libcrashy.dylib`{name} + {pc - start}"
        )
    if image_list:
        lines += [
            "(lldb) image list",
            f"[  0] {str(uuid.UUID(UUID)).upper()} 0x{load_address:016x} /private/var/Crashy.app/Frameworks/libcrashy.dylib",
        ]
    return "\n".join(lines) + "\n"


def symbol_file(*, without=()):
    """Return the Android arm64 build's Breakpad symbols, less the lines that start in some way."""
    lines = SYMBOL_FILE.read_bytes().splitlines(keepends=True)
    return b"".join(line for line in lines if not line.startswith(without))
