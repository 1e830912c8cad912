"""Noticing a mistyped or missing filter, which a search takes for text."""

import re
from difflib import get_close_matches
from typing import NamedTuple

from crashboard.search import terms
from crashboard.search.devices import Devices
from crashboard.search.filters import FILTERS
from crashboard.search.states import STATES
from crashboard.search.terms import Term
from ingest.models import Project

# os_ver:15    app-version=2.1    release>2    but not objectAtIndex:, media::mix or https://a.com
_LIKE_A_FILTER = re.compile(r"(?P<key>[A-Za-z][A-Za-z_.-]*)(?:[:=]|(?=[<>]=?\d))(?P<value>[^:/].*)")
#: What other tools call these filters.
_OTHER_NAMES = {
    "after": "since",
    "from": "since",
    "date": "since",
    "before": "until",
    "to": "until",
}


class Suggestion(NamedTuple):
    term: Term
    #: The whole search, with that term in place of the text.
    query: str


class Hint(NamedTuple):
    text: str
    suggestions: list[Suggestion]


def mistyped_filters(query: list[Term]) -> list[Hint]:
    query = _without_stray_spaces(query)
    hints = []
    for term in query:
        match = _LIKE_A_FILTER.fullmatch(term.value)
        if match and not (term.key or term.negated or term.is_function):
            value = match["value"].strip('" ')
            meant = [Term(key, value) for key in _close_keys(match["key"].lower(), value) if value]
            hints.append(Hint(term.value, [_in_place_of(term, each, query) for each in meant]))
    return hints


def device_filter(project: Project, query: list[Term]) -> Suggestion | None:
    """Offer `device:` for words that name a device, since text finds no part of a name."""
    words = [term for term in query if not (term.key or term.negated or term.is_function)]
    device = Term("device", " ".join(term.value for term in words))
    if not words or not Devices(project.pk, project.facets.all()).meant_by(device.value):
        return None
    others = [term for term in query if term not in words]
    return Suggestion(device, terms.join([*others, device]))


def _without_stray_spaces(query: list[Term]) -> list[Term]:
    """Make one term of "release: 2.1", which a search takes for two words."""
    joined: list[Term] = []
    for term in query:
        last = joined[-1] if joined else Term("", "")
        is_bare_key = last.value.endswith(":") and last.value[:-1].lower() in FILTERS
        if is_bare_key and not (last.key or term.key):
            joined[-1] = last._replace(value=f"{last.value} {term.value}")
        else:
            joined.append(term)
    return joined


def _close_keys(key: str, value: str) -> list[str]:
    if key in FILTERS:
        return [key]
    if key in _OTHER_NAMES:
        return [_OTHER_NAMES[key]]
    if value.lower() in STATES:
        return ["is"]
    holding_it = [known for known in FILTERS if key in known]
    return holding_it[:2] or get_close_matches(key, FILTERS, n=1)


def _in_place_of(old: Term, new: Term, query: list[Term]) -> Suggestion:
    return Suggestion(new, terms.join(new if term == old else term for term in query))
