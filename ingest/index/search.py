"""Finding the signatures that are worth comparing with a stack. None of this needs a lock."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ingest.grouping.matching import Outline, terms_of
from ingest.index.postings import END_OF_IDS, load_postings
from ingest.models import IndexEntry, Signature
from ingest.models.index import unpack_outline
from symbols.base.batches import chunked


class StoredOutline(NamedTuple):
    signature_id: int
    #: The trace that the outline is of.
    trace_id: int
    issue_id: int
    home_id: int
    outline: Outline


class Found(NamedTuple):
    """The candidates for one outline of a batch, each list best first."""

    stored: list[StoredOutline]
    #: The positions of earlier outlines in the batch.
    earlier: list[int]


def find_candidates(
    project_id: int, outlines: Sequence[Outline], *, after: int = 0, before: int = END_OF_IDS
) -> list[Found]:
    """Find for each outline what it would find if those before it were already stored.

    `after` and `before` limit the stored signatures by id.
    """
    all_terms = [terms_of(outline) for outline in outlines]
    index = load_postings(project_id, set().union(*all_terms), before)
    rankings = []
    for position, terms in enumerate(all_terms):
        rankings.append(index.best(terms, without=range(after + 1)))
        index.add(before + position, terms)

    stored = load_outlines({number for each in rankings for number in each if number < before})
    found = []
    for numbers in rankings:
        earlier = [number - before for number in numbers if number >= before]
        found.append(Found([stored[number] for number in numbers if number in stored], earlier))
    return found


def load_outlines(signature_ids: Iterable[int]) -> dict[int, StoredOutline]:
    """Load these signatures' outlines, leaving out those of issues that are being deleted."""
    stored = {}
    for chunk in chunked(signature_ids):
        entries = IndexEntry.objects.filter(pk__in=chunk, signature__issue__is_deleted=False)
        rows = entries.values_list(
            "pk", "trace", "signature__issue", "signature__home", "packed_outline"
        )
        for pk, trace_id, issue_id, home_id, packed in rows:
            stored[pk] = StoredOutline(pk, trace_id, issue_id, home_id, unpack_outline(packed))
    return stored


def newest_signature(project_id: int) -> int:
    """Return the highest id among a project's signatures, or 0."""
    newest = Signature.objects.filter(project=project_id).order_by("-pk")
    return newest.values_list("pk", flat=True).first() or 0
