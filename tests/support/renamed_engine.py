"""A small C++ library, compiled under the names of several releases, and its crashes."""

import hashlib
import subprocess

from tests.support import needs
from tests.support.crashes import tombstone

SOURCE = """
#define NOINLINE __attribute__((noinline))
#define SESSION(Name) \\
  template <class T> struct Name { \\
    T* weights; \\
    __attribute__((always_inline)) T first() { return *weights; } \\
    NOINLINE T bind(int times) { return first() * times; } \\
    NOINLINE T read(T* output) { return *output + 2; } \\
  }; \\
  NOINLINE int invoke(Name<int>* session, int* output) { \\
    return session->bind(*output) + session->read(output); \\
  }
namespace SPACE { SESSION(CLASS) }
#ifdef SIBLING
namespace SIBLING { SESSION(CLASS) }
#endif
"""


def compiled(space, *, name="Session", sibling=None, file="engine.cpp", flags="-g"):
    """Return the path of a build whose class is `space::name`, and perhaps also `sibling::name`."""
    options = [f"-DSPACE={space}", f"-DCLASS={name}", *flags.split()]
    options += [f"-DSIBLING={sibling}"] if sibling else []
    build_id = hashlib.sha256(repr([SOURCE, file, options]).encode()).hexdigest()[:40]
    options.append(f"-Wl,--build-id=0x{build_id}")
    folder = needs.CACHE / "renamed_engine" / build_id
    with needs.cache_lock("renamed_engine"):
        if not (folder / "libengine.so").exists():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(SOURCE)
            clang = [needs.program("clang-16"), "--target=aarch64-linux-android", "-O1", "-fPIC"]
            clang += ["-shared", "-nostdlib", "-fuse-ld=lld-16", *options]
            subprocess.run([*clang, file, "-o", "libengine.so"], cwd=folder, check=True)
    return folder / "libengine.so"


def crash_in(library, method, *, space="", **facts):
    """Write the tombstone of a crash in one of the class's methods, with no names in it."""
    listing = [needs.program("llvm-nm-16"), "--demangle", "--defined-only", library]
    symbols = subprocess.run(listing, capture_output=True, text=True, check=True).stdout
    lines = [line for line in symbols.splitlines() if f" {space}" in line]
    build_id = library.parent.name
    frames = []
    for function in (method, "invoke"):
        (address,) = [line.split()[0] for line in lines if f"::{function}(" in line]
        frames.append(f"{address}  /data/app/lib/arm64/libengine.so (BuildId: {build_id})")
    return tombstone(*frames, **facts)
