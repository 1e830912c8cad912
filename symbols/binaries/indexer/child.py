"""The indexer's process: the only one that runs native parsers on uploaded files.

It answers one line of JSON for each line that it is sent. `process.Indexer` is the other end.
"""

import errno
import json
import mmap
import os
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from types import ModuleType
from typing import Any

import lief

from symbols.binaries import archives, dwarf, elf, index, macho, unwind_table
from symbols.binaries.contents import RefusalError, check_length
from symbols.binaries.file_types import ELF_MAGIC
from symbols.binaries.function_table import build_function_table
from symbols.binaries.indexer import dwarf_repair
from symbols.binaries.limits import BuildLimits

#: Below the web and the worker, so that crashes keep flowing while a build is indexed.
NICENESS = 5


def unpack(limits: BuildLimits, path: str, name: str, folder: str) -> dict[str, Any]:
    contents = list(archives.unpack(Path(path), name, Path(folder), limits))
    return {
        "found": [(f.name, str(f.path)) for f in contents if isinstance(f, archives.Found)],
        "skipped": [s for s in contents if isinstance(s, archives.Skipped)],
    }


def identify(limits: BuildLimits, path: str) -> dict[str, Any]:
    return asdict(_reader(Path(path)).identify(Path(path)))


def write_unwind_table(limits: BuildLimits, path: str, target: str) -> dict[str, Any]:
    Path(target).write_bytes(unwind_table.convert(Path(path)))
    return {}


def write_index(limits: BuildLimits, path: str, unwind: str, target: str) -> dict[str, Any]:
    source = Path(path)
    reader = _reader(source)
    # Each step frees its parser before the next, so their peaks of memory do not add up.
    identity = reader.identify(source)
    contents = reader.read(source)
    stored = [span.offset + span.size for span in contents.spans if span.offset is not None]
    check_length(max(stored, default=0), source.stat().st_size)
    functions = list(build_function_table(contents, identity.arch))
    contents.symbols.clear()
    lines = _line_table(source, Path(f"{target}.elf")) if contents.has_dwarf else b""
    if not (functions or lines or stored):
        raise RefusalError("It holds no code, no function names and no debug information.")
    capabilities = index.Capabilities(bool(lines), contents.has_symbols, bool(stored))
    with source.open("rb") as file:
        binary = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    tables = {"lines": lines, "unwind": Path(unwind).read_bytes()}
    index.write(Path(target), identity, capabilities, functions, contents.spans, binary, tables)
    return {"identity": asdict(identity), "capabilities": asdict(capabilities)}


def _line_table(source: Path, scratch: Path) -> bytes:
    if _reader(source) is not elf:
        return dwarf.convert(source)
    try:
        dwarf_repair.copy_for_symbolic(source, scratch)
        return dwarf.convert(scratch)
    finally:
        scratch.unlink(missing_ok=True)


def _reader(path: Path) -> ModuleType:
    with path.open("rb") as file:
        return elf if file.read(len(ELF_MAGIC)) == ELF_MAGIC else macho


OPERATIONS: dict[str, Callable[..., dict[str, Any]]] = {
    "unpack": unpack,
    "identify": identify,
    "unwind": write_unwind_table,
    "index": write_index,
}


def answer(limits: BuildLimits, operation: str, *arguments: str) -> dict[str, Any]:
    # Nothing handles the alarm, so it ends the process even in the middle of native code.
    signal.alarm(limits.index_seconds)
    try:
        return OPERATIONS[operation](limits, *arguments)
    except RefusalError as error:
        return {"refusal": str(error)}
    except MemoryError:
        return {"errno": errno.ENOMEM}
    except OSError as error:
        return {"errno": error.errno or errno.EIO}
    except Exception as error:
        return {"refusal": f"The file is damaged: reading it failed with {error!r:.200}."}
    finally:
        signal.alarm(0)


def main() -> None:
    limits = BuildLimits(**json.loads(sys.argv[1]))
    lief.logging.disable()
    os.nice(NICENESS)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS has no such limit, and a lower one may be in force
        resource.setrlimit(resource.RLIMIT_AS, (limits.index_memory_bytes,) * 2)
    # Whatever a native library prints must not end up among the answers.
    with os.fdopen(os.dup(sys.stdout.fileno()), "w") as answers:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        print("{}", file=answers, flush=True)
        for line in sys.stdin:
            print(json.dumps(answer(limits, *json.loads(line))), file=answers, flush=True)


if __name__ == "__main__":
    main()
