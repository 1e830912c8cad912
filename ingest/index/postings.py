"""The index's rows of terms: writing a signature's, and reading a bounded number for each term."""

import hashlib
from collections.abc import Iterable, Mapping

from django.db import connection

from ingest.grouping.matching import MAX_POSTINGS
from ingest.grouping.matching.term_index import TermIndex, stored_weight
from ingest.models import Posting
from symbols.base.batches import chunked

#: No row has an id as high as this.
END_OF_IDS = 2**63 - 1

# The ORM cannot express a limit for each term. The condition means `term = wanted.term`, but given
# that, PostgreSQL expects a few rows, and may read and sort all those of a common term.
_NEWEST_OF_EACH_TERM = """
    WITH wanted (term) AS (VALUES {terms})
    SELECT wanted.term, (
        SELECT {concatenate}(entry_id || ' ' || weight, ' ') FROM (
            SELECT entry_id, weight FROM ingest_posting
            WHERE term >= wanted.term AND (term, entry_id) < (wanted.term, %s)
            ORDER BY term DESC, entry_id DESC
            LIMIT %s
        ) AS newest
    ) FROM wanted
"""


def add_postings(project_id: int, terms: Mapping[int, Mapping[str, float]]) -> None:
    """Take each signature's terms, by its id."""
    postings = []
    for signature_id, own in terms.items():
        for term, weight in own.items():
            hashed = _hash(project_id, term)
            postings.append(
                Posting(term=hashed, entry_id=signature_id, weight=stored_weight(weight))
            )
    Posting.objects.bulk_create(postings)


def load_postings(project_id: int, terms: Iterable[str], before: int = END_OF_IDS) -> TermIndex:
    """Load the part of the index that these terms lead to, of the signatures with a lower id."""
    by_hash = {_hash(project_id, term): term for term in terms}
    concatenate = "group_concat" if connection.vendor == "sqlite" else "string_agg"
    index = TermIndex()
    for hashes in chunked(by_hash):
        values = ", ".join(["(%s)"] * len(hashes))
        sql = _NEWEST_OF_EACH_TERM.format(terms=values, concatenate=concatenate)
        with connection.cursor() as cursor:
            cursor.execute(sql, [*hashes, before, MAX_POSTINGS])
            for hashed, text in cursor.fetchall():
                if text:
                    numbers = list(map(int, text.split()))
                    index.load(by_hash[hashed], zip(numbers[::2], numbers[1::2], strict=True))
    return index


def _hash(project_id: int, term: str) -> int:
    digest = hashlib.blake2b(f"{project_id} {term}".encode(errors="replace"), digest_size=8)
    return int.from_bytes(digest.digest(), signed=True)
