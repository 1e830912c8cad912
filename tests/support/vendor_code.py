"""A vendor's C++ library, compiled and stripped for real, and crashes in it."""

import re
from pathlib import Path
from typing import NamedTuple

from tests.support import crashy
from tests.symbols import oracle

SOURCE = r"""
extern "C" void fail(const char *file, int line, const char *function, const char *condition);
extern "C" int work(int);
#define CHECK(condition) if (!(condition)) fail(__FILE__, __LINE__, __PRETTY_FUNCTION__, #condition)
#define APART __attribute__((noinline))
#define INLINED inline __attribute__((always_inline))

#line 1 "/home/ada/acme/include/span.h"
namespace acme {
INLINED int at(int index) { CHECK(index < 8); return work(index); }
template <class T> APART T clamp(T value) { CHECK(value > 1); return work(value); }
}

#line 1 "/home/ada/acme/src/pool.cc"
namespace acme {
INLINED int reserve(int size) { CHECK(size < 99); return work(size); }
}

#line 1 "/home/ada/acme/src/conv.cc"
namespace acme {
INLINED int stride(int size) { CHECK(size % 2); return work(size); }

struct Kernel {
  virtual int rank(int size);
  virtual int run(int size);
};
struct Logger { virtual int log(int level); };
template <class T> struct Conv : Kernel { int run(int size) override; };
struct Pool : Kernel, Logger { int log(int level) override; };
struct __attribute__((visibility("default"))) Plugin { virtual int load(int size); };
struct Private : Plugin { int load(int size) override; };

int Kernel::rank(int size) { return work(size) + 1; }
int Kernel::run(int size) { return work(size) + 2; }
int Logger::log(int level) { return work(level) + 3; }
int Pool::log(int level) { return work(level) + 4; }
int Plugin::load(int size) { return work(size) + 5; }
int Private::load(int size) { return work(size) + 6; }
template <class T> int Conv<T>::run(int size) { CHECK(size > 0); return at(size) + 7; }
template struct Conv<float>;

APART int silent(int size) { return work(size) + 8; }
APART int only_inlines(int size) { return at(size) + 9; }
APART int pad(int size) { return stride(size) + 10; }
APART int crop(int size) { return stride(size) + 11; }
APART int two_files(int size) { CHECK(size > 2); return reserve(size) + 12; }
}

extern "C" __attribute__((visibility("default"))) int acme_run(int size) {
  using namespace acme;
  CHECK(size > 3);
  return silent(size) + only_inlines(size) + pad(size) + crop(size) + two_files(size) + clamp(size);
}
"""
BUILD_ID = "ac" * 20
#: "0000000000004000 t acme::silent(int)"
SYMBOL = re.compile(r"^(?P<start>\w{16}) [tTW] _?(?P<name>.+)$", re.MULTILINE)


class Library(NamedTuple):
    unstripped: Path
    stripped: Path
    #: Each function's address, by its name without parameters.
    starts: dict[str, int]

    def tombstone(self, *functions, **options):
        """Return a tombstone that stands at the first call in each of these functions."""
        pcs = [self.first_call(function) for function in functions]
        options.setdefault("build_id", BUILD_ID)
        return crashy.tombstone(pcs, **options).replace("libcrashy.so", "libacme.so")

    def first_call(self, function):
        start = f"--start-address={self.starts[function]}"
        listing = oracle.run("llvm-objdump", "--disassemble", start, self.unstripped)
        return int(re.search(r"(?P<address>\w+):.*\tbl\t", listing)["address"], 16)


def elf(folder, *link_flags, source=SOURCE):
    _compile(folder, source, "aarch64-linux-android24")
    link = (
        "-shared",
        "--eh-frame-hdr",
        f"--build-id=0x{BUILD_ID}",
        "-soname=libacme.so",
        *link_flags,
    )
    oracle.run("ld.lld", *link, "acme.o", "-o", "unstripped", cwd=folder)
    return _strip(folder, "libacme.so")


def macho(folder, *link_flags):
    _compile(folder, SOURCE, "arm64-apple-ios15")
    link = ("-dylib", *oracle.IOS, "-undefined", "dynamic_lookup", *link_flags)
    oracle.run("ld64.lld", *link, "acme.o", "-o", "unstripped", cwd=folder)
    return _strip(folder, "libacme.dylib")


def _compile(folder, source, target):
    (folder / "acme.cc").write_text(source)
    flags = ("-O1", "-fPIC", "-fvisibility=hidden", "-funwind-tables", "-fdata-sections")
    oracle.run("clang++", f"--target={target}", *flags, "-c", "acme.cc", cwd=folder)


def _strip(folder, name):
    oracle.run("llvm-strip", "--strip-all", "unstripped", "-o", name, cwd=folder)
    starts = {}
    for symbol in SYMBOL.finditer(oracle.run("llvm-nm", "--demangle", folder / "unstripped")):
        starts[symbol["name"].partition("(")[0]] = int(symbol["start"], 16)
    return Library(folder / "unstripped", folder / name, starts)
