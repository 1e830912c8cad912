"""Sizeable real code: Debian's googletest, built by clang for several targets."""

import hashlib
import shutil
import tempfile
from pathlib import Path

from tests.support import needs
from tests.symbols import oracle

GOOGLETEST = Path("/usr/src/googletest/googletest")
TARGETS = {
    "arm64": ("aarch64-linux-gnu", ()),
    "thumb": ("armv7a-linux-gnueabihf", ("-mthumb",)),
    # With no Apple SDK to hand, the source is preprocessed against Linux's headers.
    "dsym": ("aarch64-linux-gnu", ("--target=arm64-apple-ios15.0",)),
}
HEADERS = ("/usr/aarch64-linux-gnu/include/c++", "/usr/arm-linux-gnueabihf/include/c++")


def googletest(target):
    """Return the debug and the stripped file of one target, built once for each recipe."""
    if not all(Path(path).exists() for path in (GOOGLETEST, *HEADERS)):
        needs.unavailable("needs Debian's googletest and libstdc++-12-dev-{arm64,armhf}-cross")
    recipe = repr((TARGETS[target], oracle.run("clang++", "--version")))
    folder = needs.CACHE / f"googletest-{target}-{hashlib.sha256(recipe.encode()).hexdigest()[:8]}"
    with needs.cache_lock(folder.name):
        if not folder.exists():
            with tempfile.TemporaryDirectory() as scratch:
                build(target, scratch)
                ignore = shutil.ignore_patterns("all.*")
                shutil.copytree(scratch, f"{folder}.new", ignore=ignore, dirs_exist_ok=True)
            Path(f"{folder}.new").replace(folder)
    return folder / "debug", folder / "stripped"


def build(target, folder):
    triple, flags = TARGETS[target]
    common = (f"--target={triple}", "-O2", "-g", "-w", "-fPIC", "-fvisibility=hidden")
    source = (f"-I{GOOGLETEST}", f"-I{GOOGLETEST}/include", GOOGLETEST / "src/gtest-all.cc")
    oracle.run("clang++", *common, "-E", *source, "-o", "all.ii", cwd=folder)
    oracle.run("clang++", *common, *flags, "-c", "all.ii", cwd=folder)
    if target == "dsym":
        link = ("-dylib", *oracle.IOS, "-undefined", "dynamic_lookup")
        oracle.run("ld64.lld", *link, "all.o", "-o", "all.dylib", cwd=folder)
        oracle.run("dsymutil", "--flat", "all.dylib", "-o", "debug", cwd=folder)
        oracle.run("llvm-strip", "-S", "-x", "all.dylib", "-o", "stripped", cwd=folder)
    else:
        link = ("-shared", "--build-id", "--eh-frame-hdr")
        oracle.run("ld.lld", *link, "all.o", "-o", "debug", cwd=folder)
        oracle.run("llvm-strip", "--strip-all", "debug", "-o", "stripped", cwd=folder)
