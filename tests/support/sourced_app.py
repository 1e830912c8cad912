"""A small C++ library with its source and real debug information, and crashes in it."""

import re
from pathlib import Path
from typing import NamedTuple

from django.utils import timezone

from crashboard.sources.models import Repository
from symbols.builds.commits import add_commit
from symbols.models import Build
from symbols.sources.store import store_sources
from tests.support.crashes import tombstone
from tests.symbols import oracle

#: Where the build says that it was made.
ROOT = "/ci/shop"
REPOSITORY = "https://git.example/acme/shop"
COMMIT = "8d1f3c0b7a6e4d2f9b5c1a0e7d6f4b3a2c1e0f9d"
FILES = {
    "ndk/sysroot/usr/include/c++/v1/vector": """\
namespace std {
template <class T> struct vector {
    T *items;
    T &operator[](long index) { return items[index]; }
    T at(long index) { return items[index]; }
};
}
""",
    "src/tensor.h": """\
#pragma once
#include <vector>

namespace shop {

struct Tensor {
    std::vector<int> shape;
    const float *values;

    /* Reads one value. The caller checks the index,
       since this runs in every inner loop. */
    float value_at(long index) const {
        return values[index];
    }
};

}
""",
    "src/infer.cpp": """\
#include "tensor.h"

extern "C" [[noreturn]] void abort();
extern "C" void log_message(const char *text, int value);
#define KEEP __attribute__((noinline))

namespace shop {

KEEP void check_failed(const char *condition) {
    log_message(condition, 0);
    abort();
}

// Returns the size of one dimension: <b>not</b> its stride.
KEEP int dimension(Tensor &tensor, long axis) {
    const int size = tensor.shape.at(axis);
    return size < 0 ? 0 : size;
}

KEEP float score(const Tensor &logits, long token) {
    const float scale = 0.125f;
    const float logit = logits.value_at(token);
    return logit * scale;
}

KEEP float run(Tensor &input, long token) {
    if (token < 0)
        check_failed("token >= 0");

    const int width = dimension(input, 1);
    log_message("Scoring a token of the input, whose width is given by its second dimension", width);
    return score(input, token) + width;
}

}

extern "C" int shop_infer(shop::Tensor *input, long token) {
    return shop::run(*input, token) > 0.5f;
}
""",
}
# "   10560:      ldr     s0, [x8, x1, lsl #2]"
_INSTRUCTION = re.compile(r"^ +(?P<address>[0-9a-f]+):\s+(?P<mnemonic>\w+)", re.MULTILINE)


class App(NamedTuple):
    library: Path
    build_id: str
    #: Each load and call, as its address and the (file, line) of its calls, innermost first.
    instructions: dict

    def frame(self, text):
        """Return an unnamed frame at the load or call whose innermost line holds this text."""
        place = place_of(text)
        pc = next(pc for pc, places in self.instructions.items() if places[0] == place)
        return f"{pc:016x}  /data/app/lib/arm64/libshop.so (BuildId: {self.build_id})"

    def crash(self, *texts, above=(), **details):
        return tombstone(*above, *map(self.frame, texts), **details)


#: Stacks for `App.crash`. The first two fault in an inlined call.
IN_OWN_HEADER = ["return values[index]", "return score(input", "return shop::run"]
IN_STD_VECTOR = ["T at(long index)", "= dimension(input", "return shop::run"]
IN_FAILED_CHECK = ["    abort();", 'check_failed("token', "return shop::run"]


def place_of(text):
    """Return the path and number of the one line that holds this text."""
    (place,) = [
        (f"{ROOT}/{name}", number)
        for name, source in FILES.items()
        for number, line in enumerate(source.split("\n"), start=1)
        if text in line
    ]
    return place


def sources():
    """List every file with the toolchain's header, as a bundle of sentry-cli does."""
    return [(f"{ROOT}/{name}", text) for name, text in FILES.items()]


def build(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    options = ["--target=aarch64-linux-android26", "-g", "-O1", "-fPIC", "-fno-exceptions"]
    options += [
        "-nostdinc++",
        "-Indk/sysroot/usr/include/c++/v1",
        f"-fdebug-compilation-dir={ROOT}",
    ]
    oracle.run("clang", *options, "-c", "src/infer.cpp", cwd=folder)
    oracle.run("ld.lld", "-shared", "--build-id=sha1", "infer.o", "-o", "libshop.so", cwd=folder)
    library = folder / "libshop.so"
    notes = oracle.run("llvm-readelf", "--notes", library)
    return App(library, re.search(r"Build ID: (\w+)", notes)[1], _loads_and_calls(library))


def _loads_and_calls(library):
    listing = oracle.run("llvm-objdump", "-d", "--no-show-raw-insn", library)
    found = _INSTRUCTION.findall(listing)
    addresses = [int(address, 16) for address, mnemonic in found if mnemonic in ("ldr", "bl")]
    return {
        address: [(call["FileName"], call["Line"]) for call in calls]
        for address, calls in zip(addresses, oracle.symbolize(library, addresses), strict=True)
    }


def connect(project, app, *, with_lines=True, with_links=True):
    """Give the stored build its sources, and a commit in the project's repository."""
    if with_lines:
        store_sources(app.build_id, sources())
    if with_links:
        add_commit(Build.objects.get(build_id=app.build_id), COMMIT, timezone.now())
        Repository.objects.create(
            project=project, url=REPOSITORY, kind="github", prefixes=[{"path": ROOT}]
        )


def url_of(text):
    path, line = place_of(text)
    return f"{REPOSITORY}/blob/{COMMIT}{path.removeprefix(ROOT)}#L{line}"
