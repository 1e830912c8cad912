"""The terms under which an index finds the signatures that are worth comparing."""

from collections.abc import Iterator

from ingest.grouping.calls import PAGE_MASK
from ingest.grouping.matching.alignment import weights_of
from ingest.grouping.matching.fits import spacing
from ingest.grouping.matching.outline import Outline, OutlineCall
from ingest.grouping.matching.renames import lasting_terms
from ingest.grouping.matching.twins import key_terms

MAX_TERMS = 16
#: Of the signatures that have a term, only this many are read: the newest.
MAX_POSTINGS = 32
#: Those that share most weight are compared; of equals, the oldest. Two signatures share the
#: product of their weights for each term.
MAX_CANDIDATES = 30
#: An unnamed call also counts by its library, with this share of its weight.
LIBRARY_WEIGHT = 0.5


def terms_of(outline: Outline) -> dict[str, float]:
    """Return each term with its weight, heaviest first."""
    terms = dict.fromkeys(_terms_of_whole(outline), 1.0)
    for call, weight in zip(outline.calls, weights_of(outline.calls), strict=True):
        terms.setdefault(call.name or _place(call), weight)
        if call.library and not call.name:
            terms.setdefault(call.library, weight * LIBRARY_WEIGHT)
    terms |= lasting_terms(outline)
    heaviest = sorted(terms, key=terms.__getitem__, reverse=True)[:MAX_TERMS]
    return {term: terms[term] for term in heaviest} | key_terms(outline)


def _terms_of_whole(outline: Outline) -> Iterator[str]:
    """Yield what a copy without names, or from another build, would still have in common."""
    if outline.check:
        yield f"check {outline.check}"
    if outline.message:
        yield f"message {outline.message}"
    if outline.site is None:
        return
    site = outline.calls[outline.site]
    if site.library and site.location is not None:
        yield _place(site)
    if site.library and not site.name and (distance := spacing(outline.calls, outline.site)):
        yield f"{site.library} spacing {distance}"


def _place(call: OutlineCall) -> str:
    return f"{call.library}+{(call.location or 0) & PAGE_MASK:x}"
