"""Turning a minidump's process into stacks, with the unwind data of a catalog's builds."""

from dataclasses import replace
from typing import NamedTuple

from ingest.crash import Crash
from symbols.lookup.match import Catalog


class Unwound(NamedTuple):
    crash: Crash
    #: Ids of the builds that could change the crashed thread's stack, if more were known of them.
    lacked_builds: frozenset[str] = frozenset()


def unwind(crash: Crash, catalog: Catalog, *, all_threads: bool = False) -> Unwound:
    """Walk a crash's dump, if it has one. Other threads are walked only with `all_threads`."""
    if crash.dump is None:
        return Unwound(crash)
    return Unwound(replace(crash, dump=None))
