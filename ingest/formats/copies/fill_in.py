"""Completing a report from another copy of the same crash."""

from dataclasses import fields

from ingest.crash import Crash
from ingest.formats.copies import vendors

#: These describe one copy's own stack, or go with another field.
NOT_SHARED = {"frames", "racing_frames", "starts_at_top", "partial", "notes", "year_is_known"}
SHARED_FIELDS = [field.name for field in fields(Crash) if field.name not in NOT_SHARED]
UNSTATED: tuple[object, ...] = (None, [], {})


class Folds:
    """Folds copies into crashes, and remembers which went where."""

    def __init__(self) -> None:
        #: By the `id` of the copy, which the caller keeps alive.
        self._folded_into: dict[int, Crash] = {}

    def fold(self, copy: Crash, into: Crash) -> None:
        fill_in(into, copy)
        self._folded_into[id(copy)] = into

    def survivor(self, crash: Crash) -> Crash:
        chain = []
        while id(crash) in self._folded_into:
            chain.append(id(crash))
            crash = self._folded_into[id(crash)]
        self._folded_into.update(dict.fromkeys(chain, crash))  # Each chain is walked only once.
        return crash


def fill_in(crash: Crash, copy: Crash) -> None:
    """Give `crash` the fields that only its copy states."""
    vendors.take_identity_from_ips(crash, copy)
    vendors.take_sources_from_ndk_stack(crash, copy)
    if crash.occurred_at is None:
        crash.year_is_known = copy.year_is_known
    crash.log = max(crash.log, copy.log, key=len)
    for name in SHARED_FIELDS:
        value = getattr(copy, name)
        if value not in UNSTATED and getattr(crash, name) in UNSTATED:
            setattr(crash, name, value)
