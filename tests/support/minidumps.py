"""True minidumps: tests/fixtures/minidumps is compiled for a CPU, and crashes under qemu.

crashed = true_dump()               # arm64, a bad read, no frame pointers
upload(crashed.data)                # bytes, from "Android 15"
add_builds(*crashed.builds.own)     # now the stack has the functions in SEGV_STACK
"""

import hashlib
import struct
import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from symbolic.debuginfo import Archive

from ingest import formats
from ingest.resolution import resolve
from ingest.unwinding import unwind
from tests.support import needs
from tests.support.minidump_writer import Minidump, Module, Thread, numbered

SOURCES = Path(__file__).parents[1] / "fixtures" / "minidumps"
APP_FOLDER = "/data/app/com.example.crashy/lib"

#: From `decode_row` down, every way to crash has these functions of our own.
CALLERS = ["decode_row", "decode_tile", "decode_frame", "main"]
SEGV_STACK = ["read_pixel", *CALLERS]

NO_FRAME_POINTERS = "-fomit-frame-pointer -fasynchronous-unwind-tables -g"
FRAME_POINTERS = "-fno-omit-frame-pointer -fasynchronous-unwind-tables -g"
NO_UNWIND_DATA = "-fno-asynchronous-unwind-tables -fno-unwind-tables"


class Target(NamedTuple):
    triple: str
    qemu: str
    flags: str
    #: The start of Linux's `mcontext_t`, and the registers in it.
    layout: str
    registers: str


TARGETS = {
    "arm64": Target(
        "aarch64-linux-gnu",
        "qemu-aarch64",
        "-mbranch-protection=pac-ret",
        "<8x33Q",
        f"{numbered('x', 0, 30)} lr sp pc",
    ),
    "arm": Target(
        "arm-linux-gnueabihf",
        "qemu-arm",
        "-march=armv7-a -mthumb",
        "<12x17I",
        f"{numbered('r', 0, 12)} ip sp lr pc cpsr",
    ),
    "x86_64": Target(
        "x86_64-linux-gnu",
        "qemu-x86_64",
        "",
        "<17Q",
        f"{numbered('r', 8, 16)} rdi rsi rbp rbx rdx rax rcx rsp rip",
    ),
    "x86": Target(
        "i686-linux-gnu", "qemu-i386", "", "<16x8I8xI", "edi esi ebp esp ebx edx ecx eax eip"
    ),
}


class Builds(NamedTuple):
    library: Path
    program: Path
    libc: Path

    @property
    def own(self):
        return [self.library, self.program]


class TrueDump(NamedTuple):
    dump: Minidump
    builds: Builds

    @property
    def data(self):
        return bytes(self.dump)

    def changed(self, **fields):
        """Return the bytes with other fields of `Minidump`. Another `report_id` is another crash."""
        return bytes(replace(self.dump, **fields))


@cache
def true_dump(arch="arm64", how="segv", flags=NO_FRAME_POINTERS):
    """`how` is segv, abort, memcpy, free, jump, callback, handler or overflow."""
    return crash(arch, compiled(arch, flags), how)


class Some:
    """The part of a catalog that holds some ELF files."""

    def __init__(self, catalog, files):
        self._catalog, self._ids = catalog, {build_id(file) for file in files}

    def build_ids(self, key, arch=None):
        return [each for each in self._catalog.build_ids(key, arch) if each in self._ids]

    def image(self, build_id):
        return self._catalog.image(build_id) if build_id in self._ids else None


def walked(data, catalog, names_from=None, **options):
    """Read, walk and resolve a dump. Another catalog can name what the walk had no builds for."""
    (crash,) = formats.read(data).crashes
    unwound = unwind(crash, catalog, **options)
    return unwound._replace(crash=resolve(unwound.crash, names_from or catalog, all_threads=True))


def objcopy(file, option):
    target = file.with_name(f"{file.name}{option}")
    with needs.cache_lock("minidumps"):
        if not target.exists():
            _run(needs.program("llvm-objcopy-16"), option, file, target)
    return target


def compiled(arch, flags, library_source=SOURCES / "library.c"):
    target = TARGETS[arch]
    clang = [needs.program("clang-16"), f"--target={target.triple}", "-fuse-ld=lld-16", "-O2"]
    clang += ["-w", "-Wl,--build-id=sha1,-z,now", *target.flags.split(), *flags.split()]
    recipe = repr(clang) + library_source.read_text() + (SOURCES / "program.c").read_text()
    folder = needs.CACHE / "minidumps" / hashlib.sha256(recipe.encode()).hexdigest()[:16]
    library, program = folder / "libdecoder.so", folder / "player"
    with needs.cache_lock("minidumps"):
        if not program.exists():
            folder.mkdir(parents=True, exist_ok=True)
            _run(*clang, "-shared", "-fPIC", library_source, "-o", library)
            _run(*clang, SOURCES / "program.c", f"-L{folder}", "-ldecoder", "-o", program)
    libraries = f"/usr/lib/{target.triple}" if arch == "x86_64" else f"/usr/{target.triple}/lib"
    return Builds(library, program, Path(libraries, "libc.so.6"))


def crash(arch, builds, how):
    target, folders = TARGETS[arch], [builds.library.parent, builds.libc.parent]
    qemu = [needs.program(target.qemu), "-s", "256K", "-L", f"/usr/{target.triple}"]
    qemu += ["-E", f"LD_LIBRARY_PATH={folders[0]}:{folders[1]}"]
    if arch == "arm64":
        qemu += ["-cpu", "max,pauth-impdef=on"]
    dump = Minidump(arch, threads=[])
    for line in _run(*qemu, builds.program, how).splitlines():
        kind, *words = line.split(" ")
        if kind == "signal":
            dump.fault = tuple(int(word, 16) for word in words)
        elif kind == "thread":
            dump.threads.append(_thread(target, *words))
        elif module := _module(builds, *words):
            dump.modules.append(module)
    return TrueDump(dump, builds)


def _thread(target, name, address, context, stack):
    values = struct.unpack_from(target.layout, bytes.fromhex(context))
    registers = dict(zip(target.registers.split(), values, strict=True))
    return Thread(name, registers, int(address, 16), bytes.fromhex(stack))


def _module(builds, address, size, path):
    name = Path(path).name or builds.program.name
    for file in builds:
        if file.name == name:
            folder = "/system/lib" if file == builds.libc else APP_FOLDER
            return Module(f"{folder}/{name}", build_id(file), int(address, 16), int(size, 16))
    return None


@cache
def build_id(file):
    archive = Archive.open(str(file))
    return next(archive.iter_objects()).code_id


def _run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=30).stdout
