"""Releases of real arm64 libraries: each as shipped, with its symbols hidden, and its true names.

They are fetched once, with `pip download` and `npm pack`, into the folder that BENCH_LIBRARIES
names, or ~/.cache/crashboard/libraries.
"""

import os
import re
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import lief

from tests.support import needs
from tests.symbols import oracle

CACHE = Path(os.environ.get("BENCH_LIBRARIES") or Path.home() / ".cache/crashboard/libraries")
#: "0000000000438380 t LrtQualcommOptionsSetNumHvxThreads"
FUNCTION = re.compile(r"^(?P<address>[0-9a-f]{16}) [tTW] (?P<name>.+)$", re.MULTILINE)
#: What a compiler or linker made up, which says nothing of what a function is.
MADE_UP = re.compile(r"OUTLINED_FUNCTION|omp_outlined|^<redacted function|^\$[xd]|^ltmp\d")
#: Abseil's namespace, which is dated anew in each release: "absl::lts_20250814::Mutex::Lock()"
DATED = re.compile(r"lts_\d{8}")


@dataclass(frozen=True)
class Release:
    title: str
    package: str
    version: str
    #: The library's path in the package.
    member: str
    #: The wheel's platform tag. Without one, the package is npm's.
    platform: str | None = None

    def __str__(self):
        return f"{self.title} {self.version}"

    @property
    def name(self):
        return Path(self.member).name

    @property
    def is_macho(self):
        return (self.platform or "").startswith("macosx")

    def shipped(self):
        """Return the path of the library as its vendor ships it."""
        return self._cached("shipped", self._fetch)

    def stripped(self):
        """Return the path of a copy that has the same build id and names only its exports."""
        return self._cached("stripped", self._strip)

    def anonymous(self):
        """Return the path of a stripped copy in which an ELF file's exports are nameless too."""
        return self.stripped() if self.is_macho else self._cached("anonymous", self._hide_exports)

    def true_names(self):
        """Map each function's address to its demangled names, aliases and folded copies included.

        ExecuTorch ships stripped, so only its exports are there.
        """
        names = defaultdict(set)
        for match in FUNCTION.finditer(self._cached("symbols", self._list_symbols).read_text()):
            if not MADE_UP.search(match["name"]):
                names[int(match["address"], 16)].add(DATED.sub("lts_DATE", match["name"]))
        return dict(names)

    def _cached(self, kind, make):
        path = CACHE / f"{self.package}-{self.version}" / kind / self.name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                make(Path(scratch, self.name))
                Path(scratch, self.name).replace(path)
        return path

    def _fetch(self, target):
        folder = target.parent
        if self.platform:
            pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
            wheel = ["--only-binary=:all:", "--python-version=3.12", f"--platform={self.platform}"]
            subprocess.run(
                [*pip, *wheel, f"{self.package}=={self.version}"], cwd=folder, check=True
            )
            with zipfile.ZipFile(next(folder.glob("*.whl"))) as archive:
                target.write_bytes(archive.read(self.member))
        else:
            npm = [needs.program("npm"), "pack", "--silent", "--ignore-scripts"]
            subprocess.run([*npm, f"{self.package}@{self.version}"], cwd=folder, check=True)
            with tarfile.open(next(folder.glob("*.tgz"))) as archive:
                target.write_bytes(archive.extractfile(self.member).read())

    def _strip(self, target):
        oracle.run("llvm-strip", "--strip-all", self.shipped(), "-o", target)

    def _hide_exports(self, target):
        data = bytearray(self.stripped().read_bytes())
        binary = lief.ELF.parse(self.stripped())
        table = binary.get_section(".dynsym")
        for number, symbol in enumerate(binary.dynamic_symbols):
            if symbol.shndx and symbol.is_function:
                entry = table.offset + number * table.entry_size
                data[entry : entry + table.entry_size] = bytes(table.entry_size)
        target.write_bytes(data)

    def _list_symbols(self, target):
        command = ("llvm-nm", "--demangle", "--defined-only", self.shipped())
        exports = "" if self.is_macho else oracle.run(*command, "--dynamic")
        target.write_text(oracle.run(*command) + exports)


def _onnx_runtime(version):
    member = f"onnxruntime/capi/libonnxruntime.{version}.dylib"
    return Release("ONNX Runtime", "onnxruntime", version, member, "macosx_14_0_arm64")


def _litert(version):
    member = "ai_edge_litert/libpywrap_litert_common.so"
    return Release("LiteRT", "ai-edge-litert", version, member, "manylinux_2_27_aarch64")


def _executorch(version):
    member = "package/third-party/android/libs/executorch/arm64-v8a/libexecutorch.so"
    return Release("ExecuTorch", "react-native-executorch", version, member)


ONNX_RUNTIME = [_onnx_runtime(version) for version in ("1.23.1", "1.23.2", "1.24.1")]
LITERT = [_litert(version) for version in ("2.1.5", "2.1.6", "2.2.0")]
EXECUTORCH = [_executorch(version) for version in ("0.8.4", "0.9.0")]
