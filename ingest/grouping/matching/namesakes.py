"""Whether two functions with the same unqualified name are one that was renamed between builds."""

import re
from enum import Enum, auto
from itertools import islice

from ingest.grouping.matching.outline import OutlineCall
from ingest.grouping.rules import canonical
from ingest.grouping.text.function_names import key_name
from ingest.grouping.text.scopes import parts_of, unqualified
from symbols.base.errors import OutageError
from symbols.lookup.image import Image
from symbols.lookup.match import Catalog

#: A build with more symbols than this that might spell a name, as a template has, does not tell.
MAX_SYMBOLS = 2_000
#: The words of a name that its symbol spells out.
_WORD = re.compile(r"\b(?!operator\b)[A-Za-z_]\w*")


class Verdict(Enum):
    #: The build with the new name lacks the old one.
    RENAMED = auto()
    #: It looks like a move to another namespace, but no build says so.
    POSSIBLY_RENAMED = auto()
    DIFFERENT = auto()


def are_namesakes(new: OutlineCall, old: OutlineCall) -> bool:
    """Tell whether the calls alone allow a rename. This needs no build."""
    if not (new.name and old.name) or unqualified(new.name) != unqualified(old.name):
        return False
    if parts_of(new.name) == parts_of(old.name) or (new.build and new.build == old.build):
        return False
    return not (new.file and old.file) or new.file == old.file


def judge(new: OutlineCall, old: OutlineCall, catalog: Catalog | None) -> Verdict:
    old_name_is_gone = _build_lacks(new, old, catalog)
    new_name_is_new = _build_lacks(old, new, catalog)
    if False in (old_name_is_gone, new_name_is_new):
        return Verdict.DIFFERENT
    if old_name_is_gone and new_name_is_new:
        return Verdict.RENAMED
    # One build cannot tell a renamed class from a sibling that was removed, as `Gpu` beside `Cpu`.
    if not _differ_in_namespace(parts_of(new.name or ""), parts_of(old.name or "")):
        return Verdict.DIFFERENT
    return Verdict.RENAMED if old_name_is_gone else Verdict.POSSIBLY_RENAMED


def _differ_in_namespace(new: tuple[str, ...], old: tuple[str, ...]) -> bool:
    """Tell whether the class is the same, or one name only has more scopes than the other."""
    return new[-2:] == old[-2:] or set(new) < set(old) or set(old) < set(new)


def _build_lacks(call: OutlineCall, other: OutlineCall, catalog: Catalog | None) -> bool | None:
    """Tell whether a call's build lacks the other's function. Return None if it cannot say."""
    try:
        image = catalog.image(call.build) if catalog and call.build else None
    except OutageError:
        return None
    if not image:
        return None
    has_other = _has_function(image, other.name or "")
    if has_other:
        return False
    # A stripped build lacks most names, so a gap counts only where its own function is found.
    return True if has_other is False and _has_function(image, call.name or "") else None


def _has_function(image: Image, name: str) -> bool | None:
    wanted = parts_of(name)
    words = _WORD.findall(" ".join(wanted))
    if not words:
        return None
    functions = image.functions_with(words)
    for function in islice(functions, MAX_SYMBOLS):
        if parts_of(canonical(key_name(function))) == wanted:
            return True
    return None if next(functions, None) else False
