"""Which operating system or driver a frame belongs to."""

from functools import lru_cache

from crashboard.upstream.owner_rules import KNOWN, Kind, OwnerRule
from crashboard.upstream.owners import evidence, listed
from crashboard.upstream.owners.names import library_file
from ingest.crash import Frame, Platform

_SYSTEMS = {rule.platform: rule for rule in KNOWN.values() if rule.platform}
_OTHER_SYSTEM = OwnerRule(
    "The operating system", kind=Kind.SYSTEM, advice="Report it to the system's maker."
)
_DRIVERS = [rule for rule in KNOWN.values() if rule.kind is not Kind.LIBRARY]


@lru_cache(maxsize=4_096)
def owner_of_library(module: str | None, platform: Platform | None) -> OwnerRule:
    """Return the owner of a library that is known to come with the device."""
    system = _SYSTEMS.get(platform) if platform else None
    return listed.first_with(module, _DRIVERS) or system or _OTHER_SYSTEM


def owner_by_name(frame: Frame, name: str | None, platform: Platform | None) -> OwnerRule | None:
    """Recognise the OS where a report gives no path, as in Xcode's copies."""
    file = library_file(frame)
    if frame.language or (file and frame.path):
        return None
    if platform is Platform.APPLE and file in evidence.APPLE_FRAMEWORKS:
        return _SYSTEMS[platform]
    # Anyone may add a method to one of Apple's classes: -[UIView(Layout) pin]
    is_category = "(" in (frame.function or "").partition(" ")[0] and "[" in (name or "")
    if (file and is_category) or "/" in (frame.file or ""):
        return None
    return _by_symbol(name, platform)


@lru_cache(maxsize=4_096)
def _by_symbol(name: str | None, platform: Platform | None) -> OwnerRule | None:
    for candidate, symbols in evidence.SYSTEM_SYMBOLS.items():
        if platform in (candidate, None) and name in symbols:
            return _SYSTEMS[candidate]
    return None
