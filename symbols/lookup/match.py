"""Finding the build that a module's addresses belong to: by its id, or else by evidence."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple, Protocol

from symbols.binaries import ids
from symbols.lookup.address import Address, Placement
from symbols.lookup.build_names import lookup_key
from symbols.lookup.image import Image
from symbols.lookup.inference import Fit, Verdict, fit


class Catalog(Protocol):
    """Some builds: those of an installation, or those in a folder."""

    def build_ids(self, key: str, arch: str | None = None) -> list[str]:
        """List the builds that a name's lookup key finds, of one architecture or of all."""

    def image(self, build_id: str) -> Image | None:
        """Open a build by its whole or its short id, if it is there."""


class Module(NamedTuple):
    """A binary, as far as a report describes it."""

    name: str | None
    build_id: str | None
    arch: str | None


class Outcome(Enum):
    BY_ID = auto()
    INFERRED = auto()
    #: Several builds fit, and the user must choose.
    AMBIGUOUS = auto()
    #: The stack says too little to confirm or to rule out a build of this name.
    UNPROVEN = auto()
    #: Likewise, but it might do if the build's code were there beside its debug file.
    NEEDS_CODE = auto()
    #: There are builds of this name, and the stack fits none.
    MISMATCH = auto()
    MISSING = auto()


class Match(NamedTuple):
    outcome: Outcome
    placement: Placement | None = None
    #: The ids of the builds that were found to fit.
    candidates: tuple[str, ...] = ()


def match(
    catalog: Catalog, module: Module, addresses: Sequence[Address], chosen: str | None = None
) -> Match:
    """Find a module's build. One `chosen` by a user needs less proof, but must still fit."""
    if module.build_id:
        return _by_id(catalog.image(module.build_id), addresses)
    key = lookup_key(module.name, None)
    build_ids = ids.distinct(catalog.build_ids(key, module.arch)) if key else []
    # Only verdicts are kept, since a name may have more builds than can be open at once.
    verdicts: dict[str, Verdict] = {}
    best: Fit | None = None
    needs_code = False
    for build_id in build_ids:
        if (image := catalog.image(build_id)) is None:
            continue
        found = fit(image, addresses)
        if build_id == chosen and found.verdict >= Verdict.UNTESTED:
            return Match(Outcome.INFERRED, found.placement, (build_id,))
        verdicts[build_id] = found.verdict
        needs_code |= found.verdict > Verdict.CONTRADICTED and not image.has_code
        if best is None or found.verdict > best.verdict:
            best = found
    if best is None:
        return Match(Outcome.MISSING)
    if best.verdict is Verdict.CONTRADICTED:
        return Match(Outcome.MISMATCH)
    if best.verdict < Verdict.PROVEN:
        return Match(Outcome.NEEDS_CODE if needs_code else Outcome.UNPROVEN)
    # A build that fits without proof, such as a dSYM alone, still makes the match ambiguous.
    fitting = tuple(build_id for build_id in verdicts if verdicts[build_id] >= Verdict.POSSIBLE)
    if len(fitting) > 1:
        return Match(Outcome.AMBIGUOUS, None, fitting)
    return Match(Outcome.INFERRED, best.placement, fitting)


def _by_id(image: Image | None, addresses: Sequence[Address]) -> Match:
    if image is None:
        return Match(Outcome.MISSING)
    if all(address.is_anchored for address in addresses):
        return Match(Outcome.BY_ID, Placement(image))
    return Match(Outcome.BY_ID, fit(image, addresses).placement)
