"""The index's rows of terms: writing a signature's, and reading a bounded number for each term."""

import hashlib
from collections.abc import Iterable, Mapping
from itertools import chain

from django.db import connection

from ingest.grouping.matching import MAX_POSTINGS
from ingest.grouping.matching.term_index import TermIndex, stored_weight
from symbols.base.batches import chunked

# This runs under the project's lock, where `bulk_create` would take several times as long.
_INSERT = "INSERT INTO ingest_posting (term, entry_id, weight) VALUES {rows}"

# The ORM cannot express a limit for each term. With `=` in place of BETWEEN, PostgreSQL expects a
# few rows, and may read and sort all those of a common term.
_NEWEST_OF_EACH_TERM = """
    WITH wanted (term) AS (VALUES {terms})
    SELECT wanted.term, (
        SELECT {concatenate}(entry_id || ' ' || weight, ' ') FROM (
            SELECT entry_id, weight FROM ingest_posting
            WHERE term BETWEEN wanted.term AND wanted.term
            ORDER BY term DESC, entry_id DESC
            LIMIT %s
        ) AS newest
    ) FROM wanted
"""


def add_postings(project_id: int, terms: Mapping[int, Mapping[str, float]]) -> None:
    """Take each signature's terms, by its id."""
    rows = []
    for signature_id, own in terms.items():
        for term, weight in own.items():
            rows.append((_hash(project_id, term), signature_id, stored_weight(weight)))
    for chunk in chunked(rows):
        with connection.cursor() as cursor:
            values = ", ".join(["(%s, %s, %s)"] * len(chunk))
            cursor.execute(_INSERT.format(rows=values), list(chain.from_iterable(chunk)))


def load_postings(project_id: int, terms: Iterable[str]) -> TermIndex:
    """Load the part of the index that these terms lead to."""
    by_hash = {_hash(project_id, term): term for term in terms}
    concatenate = "group_concat" if connection.vendor == "sqlite" else "string_agg"
    index = TermIndex()
    for hashes in chunked(by_hash):
        values = ", ".join(["(%s)"] * len(hashes))
        sql = _NEWEST_OF_EACH_TERM.format(terms=values, concatenate=concatenate)
        with connection.cursor() as cursor:
            cursor.execute(sql, [*hashes, MAX_POSTINGS])
            for hashed, text in cursor.fetchall():
                if text:
                    numbers = list(map(int, text.split()))
                    index.load(by_hash[hashed], zip(numbers[::2], numbers[1::2], strict=True))
    return index


def _hash(project_id: int, term: str) -> int:
    digest = hashlib.blake2b(f"{project_id} {term}".encode(errors="replace"), digest_size=8)
    return int.from_bytes(digest.digest(), signed=True)
