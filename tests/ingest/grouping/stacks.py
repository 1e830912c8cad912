"""Crashes for tests, from frames written as "module`function"."""

from ingest.crash import Addressing, Crash, Frame
from ingest.grouping import sign, sign_stack
from ingest.grouping.matching import compare, outline_of

ABORT = ["libc.so`abort"]
THREAD = ["libc.so`__pthread_start(void*)", "libc.so`__start_thread"]


def frame(spec, **fields):
    """A function that is a hex number stands for an unnamed frame at that offset."""
    if isinstance(spec, Frame):
        return spec
    module, _, function = spec.rpartition("`")
    if function.startswith("0x"):
        offset = int(function, 16)
        return Frame(module=module or None, address=offset, image_offset=offset, **fields)
    return Frame(module=module or None, function=function, raw_function=function, **fields)


def crash(*specs, addressing=Addressing.ELF, **fields):
    return Crash("test", addressing, frames=[frame(spec) for spec in specs], **fields)


def key(*specs, **fields):
    return sign(crash(*specs, **fields)).key


def likeness(one, other):
    """Compare two crashes as the second stage and similar issues do."""
    return compare(*(outline_of(sign_stack(each)) for each in (one, other)))
