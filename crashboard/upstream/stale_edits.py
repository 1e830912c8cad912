"""Comparing an edit of a filing with what somebody else saved since its form was opened.

Unlike a project's settings, a filing's fields depend on each other: a fixed version means little
beside another link. So any change in between is shown before the edit is saved.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

#: The form's values as text, by field.
Values = dict[str, str]

#: Marks a library among the values of `fixed_in_os`, which the page offers beside the OSes.
LIBRARY = "library:"
#: What people see as one thing, and the fields that hold it.
PARTS = {
    "Link": ("reference",),
    "State": ("state",),
    "Workaround": ("workaround",),
    "Fixed in": ("fixed_in_os", "fixed_in_version"),
}
FIELDS = list(chain.from_iterable(PARTS.values()))


@dataclass(frozen=True, slots=True)
class Difference:
    label: str
    before: str
    now: str
    #: The stale edit changes this part too, and to something else.
    is_contested: bool


def values_in(data: Mapping[str, object]) -> Values:
    # Browsers send line breaks as CRLF, and the API stores them as they come.
    return {name: str(data.get(name, "")).replace("\r\n", "\n").strip() for name in FIELDS}


def parse(snapshot: str) -> Values | None:
    try:
        data = json.loads(snapshot)
    except (ValueError, RecursionError):
        return None
    return values_in(data) if isinstance(data, dict) else None


def rebased(typed: Values, seen: Values, stored: Values) -> Values:
    """Keep what was typed, and bring the parts that were left alone up to date."""
    values = dict(typed)
    for names in PARTS.values():
        if _part(typed, names) == _part(seen, names):
            values |= {name: stored[name] for name in names}
    return values


def differences(typed: Values, seen: Values, stored: Values) -> list[Difference]:
    found = []
    for label, names in PARTS.items():
        before, now = _part(seen, names), _part(stored, names)
        if before != now:
            is_contested = _part(typed, names) not in (before, now)
            found.append(Difference(label, _shown(before), _shown(now), is_contested))
    return found


def _part(values: Values, names: tuple[str, ...]) -> list[str]:
    return [values[name] for name in names]


def _shown(part: list[str]) -> str:
    return " ".join(part).strip().removeprefix(LIBRARY)
