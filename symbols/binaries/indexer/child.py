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

from symbols.binaries import (
    archives,
    breakpad,
    dwarf,
    elf,
    file_table,
    file_types,
    index,
    macho,
    mapping_table,
    remapped_paths,
    source_bundles,
    unwind_table,
)
from symbols.binaries.contents import RefusalError, check_length
from symbols.binaries.function_table import build_function_table
from symbols.binaries.indexer import arm_exidx, cfi_repair, dwarf_repair, plt, source_checksums
from symbols.binaries.indexer.code_scan import tables as code_tables
from symbols.binaries.limits import BuildLimits

#: Below the web and the worker, so that crashes keep flowing while a build is indexed.
NICENESS = 5


def unpack(limits: BuildLimits, path: str, name: str, folder: str) -> dict[str, Any]:
    contents = list(archives.unpack(Path(path), name, Path(folder), limits))
    return {
        "found": [(f.name, str(f.path)) for f in contents if isinstance(f, archives.Found)],
        "skipped": [s for s in contents if isinstance(s, archives.Skipped)],
    }


def unpack_sources(limits: BuildLimits, path: str, folder: str) -> dict[str, Any]:
    bundle = source_bundles.unpack(Path(path), Path(folder), limits)
    return bundle._asdict() | {"files": [(file.name, str(file.path)) for file in bundle.files]}


def identify(limits: BuildLimits, path: str, name: str) -> dict[str, Any]:
    if _is_mapping(Path(path)):
        return asdict(mapping_table.identify(name))
    return asdict(_reader(Path(path)).identify(Path(path)))


def write_unwind_table(limits: BuildLimits, path: str, target: str) -> dict[str, Any]:
    source, table = Path(path), b""
    if _reader(source) is breakpad:
        with source.open("rb") as file:
            table = unwind_table.from_text(file)
    elif _reader(source) is elf:
        with cfi_repair.readable_by_symbolic(source, Path(f"{target}.copy")) as readable:
            table = unwind_table.convert(readable, fallback=arm_exidx.cfi_lines(source))
    elif not _is_mapping(source):
        table = unwind_table.convert(source)
    Path(target).write_bytes(table)
    return {}


def write_index(
    limits: BuildLimits, path: str, name: str, unwind: str, target: str
) -> dict[str, Any]:
    source = Path(path)
    if _is_mapping(source):
        return _write_mapping_index(source, name, Path(target))
    reader = _reader(source)
    # Each step frees its parser before the next, so their peaks of memory do not add up.
    identity = reader.identify(source)
    contents = reader.read(source)
    stored = [span.offset + span.size for span in contents.spans if span.offset is not None]
    check_length(max(stored, default=0), source.stat().st_size)
    functions = list(build_function_table(contents, identity.arch))
    contents.symbols.clear()
    lines = b""
    if contents.has_dwarf:
        lines = remapped_paths.corrected_table(_line_table(source, Path(f"{target}.copy")))
    tables = {"lines": lines, "unwind": Path(unwind).read_bytes()}
    if not (functions or stored or any(tables.values())):
        raise RefusalError("It holds no code, no function names and no debug information.")
    if stored and reader is elf:
        tables["linkage"] = plt.linkage_table(source)
    capabilities = index.Capabilities(
        bool(lines), contents.has_symbols, bool(stored), bool(tables["unwind"])
    )
    with source.open("rb") as file:
        binary = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    index.write(Path(target), identity, capabilities, functions, contents.spans, binary, tables)
    return {"identity": asdict(identity), "capabilities": asdict(capabilities)}


def scan_code(limits: BuildLimits, path: str, target: str) -> dict[str, Any]:
    """Add what the machine code reveals to an index that is whole without it."""
    index.add_scan(Path(target), code_tables.scan(Path(path), index.Index(Path(target))))
    return {}


def list_source_files(limits: BuildLimits, path: str, scratch: str) -> dict[str, Any]:
    source = Path(path)
    reader = _reader(source)
    if not reader.read(source).has_dwarf:
        return {"files": []}
    files = file_table.files_in(memoryview(_line_table(source, Path(scratch))))
    checksums = {}
    if reader is elf:
        checksums = source_checksums.of_elf(source)
    elif reader is macho:
        checksums = source_checksums.of_macho(source)
    return {"files": [(file, sorted(checksums.get(file.path, ()))) for file in files]}


def _write_mapping_index(source: Path, name: str, target: Path) -> dict[str, Any]:
    identity = mapping_table.identify(name)
    capabilities = index.Capabilities(has_lines=True, has_symbols=True, has_code=False)
    tables = {"mapping": mapping_table.convert(source)}
    index.write(target, identity, capabilities, [], [], memoryview(b""), tables)
    return {"identity": asdict(identity), "capabilities": asdict(capabilities)}


def _line_table(source: Path, scratch: Path) -> bytes:
    reader = _reader(source)
    if reader is macho:
        return dwarf.convert(source)
    try:
        (dwarf_repair if reader is elf else breakpad).copy_for_symbolic(source, scratch)
        return dwarf.convert(scratch)
    finally:
        scratch.unlink(missing_ok=True)


def _reader(path: Path) -> ModuleType:
    head = archives.read_head(path)
    if file_types.is_breakpad(head):
        return breakpad
    return elf if head.startswith(file_types.ELF_MAGIC) else macho


def _is_mapping(path: Path) -> bool:
    return file_types.is_mapping(archives.read_head(path))


OPERATIONS: dict[str, Callable[..., dict[str, Any]]] = {
    "unpack": unpack,
    "unpack_sources": unpack_sources,
    "identify": identify,
    "unwind": write_unwind_table,
    "index": write_index,
    "scan": scan_code,
    "source_files": list_source_files,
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
