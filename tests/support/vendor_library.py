"""A vendor's small arm64 library in two releases, compiled and stripped, and crashes in it."""

import re
from pathlib import Path
from typing import NamedTuple

from tests.symbols import oracle

#: Release 2 moves all code and data, moves the check to another line and folder, changes
#: `scale` a little and rewrites `validate`. `read_left` and `read_right` are copies in both.
SOURCE = r"""
#define LOCAL static __attribute__((noinline, used))
extern void report(const char *message, int line);
extern int host_callback(int *values);
static volatile int counters[4096];

#if RELEASE == 2
static volatile int added_counters[3000];
LOCAL int added(int *values) { report("added in 2", 1); return added_counters[*values]++; }
#define WHERE "/build/2.0/src/tensor.c:58"
#else
#define WHERE "/home/ci/1.0/tensor.c:41"
#endif

LOCAL int read_tensor(int *values) {
    if (values[1] > values[2]) report(WHERE " bad shape", 17 * RELEASE);
    return values[3] + counters[values[4]];
}
LOCAL int read_left(int *values) { return values[5] * values[6] + values[7]; }
LOCAL int read_right(int *values) { return values[5] * values[6] + values[7]; }
LOCAL int scale(volatile int *values) {
    report("scaling", 0);
    int sum = values[1] * values[2] + (values[3] ^ values[4]) - (values[5] | values[6]);
    sum += (values[7] << 3) + values[8] / values[9] + (values[10] & values[11]);
#if RELEASE == 2
    sum += values[12];
#endif
    return sum;
}
LOCAL int validate(int *values) {
#if RELEASE == 2
    for (int i = 0; i < values[0]; i++) report("checking each", values[i]);
#endif
    return values[9] < values[8];
}
LOCAL int run_kernel(int *values) {
    int sum = read_tensor(values) + read_left(values + 1) + read_right(values + 2);
    return sum + scale(values) + validate(values) + read_tensor(values + 3) + host_callback(values);
}
LOCAL int schedule(int *values) { report("scheduling", 0); return run_kernel(values) + 1; }
LOCAL int warm_up(int *values) { return run_kernel(values + values[0]) * values[1]; }
int vendor_run(int *values) { return schedule(values) + warm_up(values) + read_tensor(values); }
"""
#: "0000000000010558 <read_tensor>:" and "   10560:      bl      0x10650 <report@plt>"
LISTING = re.compile(
    r"^[0-9a-f]+ <_?(?P<function>\w+)>:$"
    r"|^ *(?P<address>[0-9a-f]+):\s+(?:bl\s+\w+ <_?(?P<callee>\w+))?",
    re.MULTILINE,
)


class Library(NamedTuple):
    with_symbols: Path
    stripped: Path
    build_id: str
    #: Each function's instructions, as their addresses and the functions that they call.
    functions: dict

    def pc(self, function, callee=None, number=0):
        """Return the address of a function's instruction, or of one of its calls to `callee`."""
        places = [pc for pc, called in self.functions[function] if callee in (None, called)]
        return places[number]

    def frame(self, function, callee=None, number=0):
        """Return a frame for `crashes.tombstone`, which has no name."""
        path = f"/data/app/lib/arm64/{self.stripped.name}"
        return f"{self.pc(function, callee, number):016x}  {path} (BuildId: {self.build_id})"

    def stack(self, *functions):
        """Return the frames of a crash in the first function, which the next one called."""
        return list(map(self.frame, functions, (None, *functions)))


def build(folder, release, *, name="libvendor.so", source=SOURCE):
    """Compile for Android, or for iOS if the name is a dylib's."""
    home = folder / f"{name}-{release}"
    (home / "stripped").mkdir(parents=True)
    (home / "vendor.c").write_text(source)
    is_apple = name.endswith(".dylib")
    target = "arm64-apple-ios15" if is_apple else "aarch64-linux-android26"
    options = ("-O1", "-fPIC", "-funwind-tables", f"-DRELEASE={release}")
    oracle.run("clang", f"--target={target}", *options, "-c", "vendor.c", cwd=home)
    if is_apple:
        link = ("ld64.lld", "-dylib", *oracle.IOS, "-undefined", "dynamic_lookup")
    else:
        link = ("ld.lld", "-shared", "--build-id=sha1", "--eh-frame-hdr")
    oracle.run(*link, "vendor.o", "-o", name, cwd=home)
    oracle.run("llvm-strip", "--strip-all", name, "-o", f"stripped/{name}", cwd=home)
    library = home / name
    return Library(library, home / "stripped" / name, _build_id(library), _functions(library))


def _build_id(library):
    if library.suffix == ".dylib":
        listing = oracle.run("llvm-objdump", "--macho", "--private-headers", library)
    else:
        listing = oracle.run("llvm-readelf", "--notes", library)
    return re.search(r"(?:uuid|Build ID:) (\S+)", listing)[1].replace("-", "").lower()


def _functions(library):
    functions = {}
    for line in LISTING.finditer(oracle.run("llvm-objdump", "-d", "--no-show-raw-insn", library)):
        if line["function"]:
            instructions = functions[line["function"]] = []
        else:
            instructions.append((int(line["address"], 16), line["callee"]))
    return functions
