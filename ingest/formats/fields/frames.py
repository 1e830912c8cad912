"""Naming a frame, and deciding whether its printed name can be trusted."""

import re
from collections import defaultdict
from functools import lru_cache

from ingest.crash import Addressing, Frame, FrameStatus
from symbols.binaries.demangle.names import demangle

HEX = r"[0-9a-fA-F]{1,16}+"

# ___lldb_unnamed_symbol12   <redacted>   (Missing)   ???   0x1008f4   __hidden#42_   $d.2
PLACEHOLDER = re.compile(
    r"_{0,3}lldb_unnamed_|_{0,2}hidden#\d|_{0,2}mh_(?:execute|dylib|bundle)_header"
    r"|(?:<(?:redacted|unknown|unavailable|deduplicated_symbol|name omitted"
    r"|(?:system )?symbols missing)>"
    r"|\([^\W\d_]++\)|unknown(?:_symbol)?|\$[adtx](?:\.\d++)?|\?++|\.\.\.|\u2026|0x[0-9a-fA-F]++)$"
)
# (Missing UUID 9f046e3672863a6ea280699d6e47cfaf)     (Missing BuildId 870560a8376a7024)
# Crashlytics prints "Missing" in its user's language.
MISSING_ID = re.compile(r"\([^()]{0,30}?(?:UUID|BuildId):? (?P<id>[0-9a-fA-F-]++)[^()]{0,30}+\)")
#: Few functions are longer, so a name that is further off than this may be a neighbour's.
MAX_FUNCTION_SIZE = 0x10000
MAX_ID = 64
#: Mappings that are no file. Crashlytics leaves out the first slash.
NOT_FILES = ("<", "[", "/memfd:", "memfd:", "/dev/", "???")
#: A larger pc is an address in memory, as Crashlytics once printed it.
MAX_IMAGE_SIZE = 1 << 31
#: What is printed for a frame with no source file.
NO_FILE = ("<compiler-generated>", "<unknown>", "_hidden#")
#: Crashlytics prints an address where it has no line.
MAX_LINE_NUMBER = 1_000_000
#: arm64e signs a return address in the bits above these.
POINTER_BITS = 0xF_FFFF_FFFF


def name_frame(frame: Frame, printed: str | None, function: str | None = None) -> Frame:
    """Give a frame the name that a report prints, of which `function` may be a cleaner form."""
    if printed:
        frame.raw_function = printed
        function = function or printed
        if (name := _readable(function)) is not None:
            frame.function, frame.status = name, FrameStatus.REPORTED
    return frame


@lru_cache(maxsize=4096)
def _readable(function: str) -> str | None:
    return None if PLACEHOLDER.match(function) else demangle(function)


def set_source(frame: Frame, file: str | None, line: int | str | None) -> None:
    """Give a frame its file and line, unless they only stand in for none."""
    if file and not any(filler in file for filler in NO_FILE):
        number = int(line or 0)
        frame.file, frame.line = file, number if 0 < number < MAX_LINE_NUMBER else None


def module_name(path: str) -> str:
    return path[max(path.rfind("/"), path.rfind("!")) + 1 :]


def mapped_frame(path: str, pc: int | None) -> Frame:
    """Return a frame in the mapping `path`, which has a module only if it is a file."""
    if not path or path.startswith(NOT_FILES):
        return Frame(path=path or None, address=pc)
    offset = pc if pc is not None and pc < MAX_IMAGE_SIZE else None
    return Frame(module_name(path) or None, path, address=pc, image_offset=offset)


def into_call(return_address: int, arch: str | None) -> int:
    """Move a return address back as a tombstone does. Most Thumb calls take four bytes too."""
    return max(return_address - (4 if arch in ("arm64", "arm") else 1), 0)


@lru_cache(maxsize=1024)
def _hex_id(text: str) -> str | None:
    digits = text.replace("-", "").lower()
    is_id = len(digits) >= 8 and not digits.strip("0123456789abcdef")
    return digits if is_id and digits.strip("0") else None


def hex_id(text: str | None) -> str | None:
    """Return a build id or UUID in its plain form, or None if it is blank or no id."""
    return _hex_id(text) if text and len(text) <= MAX_ID else None


def mark_doubtful_names(frames: list[Frame], addressing: Addressing) -> None:
    """Mark the names that may be only the nearest symbol of a stripped library."""
    stripped = _modules_with_stretched_names(frames)
    for position, frame in enumerate(frames):
        if not frame.function or frame.file or frame.is_inlined:
            continue
        offset = frame.function_offset
        if offset is None:
            frame.name_is_doubtful |= frame.module in stripped
        elif offset > MAX_FUNCTION_SIZE:
            frame.name_is_doubtful = True
        elif offset == 0 and position and addressing is Addressing.LOADED:
            # The return address of a call that never returns is the next function's first byte.
            frame.name_is_doubtful = not frames[position - 1].is_inlined


def _modules_with_stretched_names(frames: list[Frame]) -> set[str | None]:
    """Find modules in which one name, printed with no offset, covers addresses far apart."""
    addresses = defaultdict(list)
    for frame in frames:
        if frame.function_offset is None and frame.function and frame.address and frame.module:
            addresses[frame.module, frame.function].append(frame.address)
    return {
        module
        for (module, _), found in addresses.items()
        if max(found) - min(found) > MAX_FUNCTION_SIZE
    }
