"""Finding the signatures that are worth comparing with a stack. None of this needs a lock."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ingest.grouping.matching import Outline, terms_of
from ingest.index.postings import load_postings
from ingest.models import IndexEntry
from ingest.models.index import unpack_outline
from symbols.base.batches import chunked

#: A batch's outlines are numbered from here, above every id.
_FIRST_UNSTORED = 2**63


class StoredOutline(NamedTuple):
    signature_id: int
    #: The trace that the outline is of.
    trace_id: int
    issue_id: int
    outline: Outline


class Found(NamedTuple):
    """The candidates for one outline of a batch, each list best first."""

    stored: list[StoredOutline]
    #: The positions of earlier outlines in the batch.
    earlier: list[int]


def find_candidates(project_id: int, outlines: Sequence[Outline]) -> list[Found]:
    """Find for each outline what it would find if those before it were already stored."""
    all_terms = [terms_of(outline) for outline in outlines]
    index = load_postings(project_id, set().union(*all_terms))
    rankings = []
    for position, terms in enumerate(all_terms):
        rankings.append(index.best(terms))
        index.add(_FIRST_UNSTORED + position, terms)

    stored = load_outlines(number for number in set().union(*rankings) if number < _FIRST_UNSTORED)
    found = []
    for numbers in rankings:
        earlier = [number - _FIRST_UNSTORED for number in numbers if number >= _FIRST_UNSTORED]
        found.append(Found([stored[number] for number in numbers if number in stored], earlier))
    return found


def find_neighbours(project_id: int, stored: Iterable[StoredOutline]) -> dict[int, list[int]]:
    """Find the candidates of signatures that are in the index themselves, all by their ids."""
    all_terms = {each.signature_id: terms_of(each.outline) for each in stored}
    index = load_postings(project_id, set().union(*all_terms.values()))
    return {pk: index.best(terms, without=[pk]) for pk, terms in all_terms.items()}


def load_outlines(signature_ids: Iterable[int]) -> dict[int, StoredOutline]:
    """Load these signatures' outlines, leaving out those of issues that are being deleted."""
    stored = {}
    for chunk in chunked(signature_ids):
        entries = IndexEntry.objects.filter(pk__in=chunk, signature__issue__is_deleted=False)
        rows = entries.values_list("pk", "trace", "signature__issue", "packed_outline")
        for pk, trace_id, issue_id, packed in rows:
            stored[pk] = StoredOutline(pk, trace_id, issue_id, unpack_outline(packed))
    return stored
