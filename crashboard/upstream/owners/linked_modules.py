"""Swift modules and Rust crates are linked into another's file, and keep their names."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ingest.crash import Frame
from ingest.grouping import short_name
from ingest.grouping.text.function_names import key_name

# $s3Ink3PenC4drawyyF
_MANGLED_SWIFT = re.compile(r"_?\$[sS](?P<length>[1-9]\d?)")
# ink::Pen::draw::h5c1f0e8a9b3d7642
_RUST_HASH = re.compile(r"::h[0-9a-f]{16}\b")
#: Every program has its own copies of their generic and inlined functions.
_STANDARD = (
    *("Swift", "Foundation", "Dispatch", "Combine", "SwiftUI", "UIKit", "__C"),
    *("std", "core", "alloc"),
)


@dataclass(frozen=True, slots=True)
class LinkedModule:
    name: str
    #: Matches its functions, as this report spells them.
    pattern: str


def linked_module(frame: Frame) -> LinkedModule | None:
    """Return a function's module or crate, if the report names it and it is not its file's own."""
    if frame.language or not frame.function:
        return None
    module = _module_of(frame.function)
    if not module or not module.name.isidentifier() or module.name in _STANDARD:
        return None
    # The product "My Shop" has the module My_Shop, and the crate shop is built into libshop.so.
    file = re.sub(r"\W", "_", (frame.module or "").partition(".")[0])
    return None if module.name in (file, file.removeprefix("lib")) else module


def linked_name(frame: Frame) -> str | None:
    module = linked_module(frame)
    return module.name if module else None


@lru_cache(maxsize=8_192)
def _module_of(function: str) -> LinkedModule | None:
    if mangled := _MANGLED_SWIFT.match(function):
        end = mangled.end() + int(mangled["length"])
        return LinkedModule(function[mangled.end() : end], f"{function[:end]}*")
    name = short_name(function)
    if "::" in name and _RUST_HASH.search(function):
        crate = name.partition("::")[0]
        return LinkedModule(crate, f"{crate}::*")
    if name != key_name(function):
        module = name.partition(".")[0]
        return LinkedModule(module, f"{module}.*")
    return None
