"""The terms under which an index finds the signatures that are worth comparing."""

from ingest.grouping.matching.alignment import weights_of
from ingest.grouping.matching.outline import Outline, OutlineCall
from ingest.grouping.matching.renames import lasting_terms
from ingest.grouping.matching.twins import key_terms

MAX_TERMS = 16
#: Of the signatures that have a term, only this many are read: the newest.
MAX_POSTINGS = 50
#: Those that share most weight are compared; of equals, the oldest. Two signatures share the
#: product of their weights for each term.
MAX_CANDIDATES = 30


def terms_of(outline: Outline) -> dict[str, float]:
    """Return each term with its weight, heaviest first."""
    terms: dict[str, float] = {}
    for call, weight in zip(outline.calls, weights_of(outline.calls), strict=True):
        terms.setdefault(_term(call), weight)
    terms |= lasting_terms(outline)
    heaviest = sorted(terms, key=terms.__getitem__, reverse=True)[:MAX_TERMS]
    return {term: terms[term] for term in heaviest} | key_terms(outline)


def _term(call: OutlineCall) -> str:
    if call.name:
        return call.name
    address = call.address if call.offset is None else call.offset
    return f"{call.library}+{(address or 0) & 0xFFF:x}"
