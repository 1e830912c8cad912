"""Comparing look-ups with llvm-symbolizer's. For any binary with DWARF:

python -m tests.symbols.oracle BINARY
"""

import json
import posixpath
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from symbols.binaries.demangle.names import demangle
from symbols.binaries.indexer.process import Indexer
from symbols.binaries.limits import BuildLimits
from symbols.lookup.folder_catalog import FolderCatalog
from tests.support import needs

SAMPLES = 5000
IOS = ("-arch", "arm64", "-platform_version", "ios", "15.0", "17.0")
ALIGNMENT = {"arm64": 4, "arm": 2}


def tool(name):
    return needs.program(f"{name}-16", f"/usr/lib/llvm-16/bin/{name}", name)


def run(name, *arguments, stdin=None, cwd=None):
    command = [tool(name), *map(str, arguments)]
    done = subprocess.run(command, input=stdin, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def random_addresses(binary, arch):
    """Pick addresses in the text section, the same ones every time."""
    # "  14 .text  0002a6c4 0000000000021a40 TEXT"
    section = r"(?:\.|__)text +(?P<size>\w+) (?P<start>\w+)"
    text = re.search(section, run("llvm-objdump", "--section-headers", binary))
    start, size = int(text["start"], 16), int(text["size"], 16)
    return random.Random(1).choices(range(start, start + size, ALIGNMENT.get(arch, 1)), k=SAMPLES)


def symbolize(binary, addresses):
    """Return llvm-symbolizer's calls at each address, the innermost first."""
    options = ("--no-demangle", "--output-style=JSON", f"--obj={binary}")
    output = run("llvm-symbolizer", *options, stdin="".join(f"{a:#x}\n" for a in addresses))
    return [json.loads(line)["Symbol"] for line in output.splitlines()]


def differences(image, address, calls):
    """Name the respects in which a look-up differs from llvm-symbolizer's calls."""
    location = image.locate(address)
    ours = [_place(call.file, call.line) for call in (*location.inlined, location)]
    theirs = [_place(call["FileName"], call["Line"]) for call in calls]
    *inlined, outer = (demangle(call["FunctionName"].partition("@")[0]) for call in calls)
    agreed = {
        "function": outer in location.names,
        "line": ours[0] == theirs[0],
        "chain": ours == theirs and [call.function for call in location.inlined] == inlined,
    }
    return [respect for respect in agreed if not agreed[respect]]


def agreement(image, binary):
    """Return how many addresses llvm-symbolizer gives a line for, and the shares that agree."""
    addresses = random_addresses(binary, image.arch)
    answers = zip(addresses, symbolize(binary, addresses), strict=True)
    compared = [(address, calls) for address, calls in answers if calls[0]["Line"]]
    missed = Counter(respect for case in compared for respect in differences(image, *case))
    shares = {r: 1 - missed[r] / len(compared) for r in ("function", "line", "chain")}
    return len(compared), shares


def _place(file, line):
    return posixpath.normpath(file) if file and line else None, line or None


if __name__ == "__main__":
    path = Path(sys.argv[1])
    with Indexer(BuildLimits()) as indexer, FolderCatalog([path]) as catalog:
        count, shares = agreement(catalog.image(indexer.identify(path).build_id), path)
    print(f"{count} addresses:", *(f"{respect} {shares[respect]:.2%}" for respect in shares))
