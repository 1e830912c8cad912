"""Trigram indexes of stacks and titles, which spare a search for a rare word from reading them all.

An index only rules rows out, and search gives the same results without it. So no migration makes
it: not every database can have one, and SQLite loses triggers whenever Django rebuilds a table.
Triggers keep it current, no backup holds it, and `install` makes it at the start if it is missing.
"""

import logging
from typing import NamedTuple

from django.db import DatabaseError, connection, transaction
from django.db.models import Q
from django.db.models.expressions import RawSQL

from crashboard.search.text_index_sql import DIALECTS, Dialect
from ingest.models import Issue, Trace

logger = logging.getLogger(__name__)

#: A word in more rows is sought without the index, which can stop at the end of a page.
MAX_CANDIDATES = 2000


class TextIndex(NamedTuple):
    table: str
    columns: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{self.table}_trigrams"

    def sql(self, template: str) -> str:
        return template.format(
            index=self.name,
            table=self.table,
            columns=", ".join(self.columns),
            old_text=" || ' ' || ".join(f"old.{column}" for column in self.columns),
            new_text=" || ' ' || ".join(f"new.{column}" for column in self.columns),
        )

    def is_installed(self) -> bool:
        with connection.cursor() as cursor:
            cursor.execute(self.sql(_dialect().is_installed))
            return bool(cursor.fetchone()[0])

    def candidates(self, text: str) -> RawSQL | None:
        """Select the ids of rows that may hold the text, if the index makes them few."""
        pattern = _dialect().pattern(text)
        if not pattern or not self.is_installed():
            return None
        select = self.sql(_dialect().select)
        with connection.cursor() as cursor:
            cursor.execute(f"{select} LIMIT 1 OFFSET %s", [pattern, MAX_CANDIDATES])
            return None if cursor.fetchone() else RawSQL(select, [pattern])


STACKS = TextIndex(Trace._meta.db_table, ("search_text",))
TITLES = TextIndex(Issue._meta.db_table, ("title", "signal"))
INDEXES = (STACKS, TITLES)


def may_hold(text: str) -> Q:
    """Rule out issues that cannot have the text in their title, their signal or a stack."""
    traces = STACKS.candidates(text.lower())
    if traces is None:
        return Q()
    titles = TITLES.candidates(text)
    if titles is None:
        return Q()
    by_stack = Trace.objects.filter(pk__in=traces).values("signature__issue")
    by_title = Issue.objects.filter(pk__in=titles).values("pk")
    return Q(pk__in=by_stack.union(by_title))


def is_installed() -> bool:
    return all(index.is_installed() for index in INDEXES)


def install() -> None:
    """Make the indexes anew, if this database can have them."""
    try:
        with transaction.atomic():
            drop()
            _execute(_dialect().create)
    except DatabaseError as error:
        logger.info("Free-text search has no index, and reads every stack: %s", error)


def drop() -> None:
    _execute(_dialect().drop)


def _execute(templates: tuple[str, ...]) -> None:
    with connection.cursor() as cursor:
        for index in INDEXES:
            for template in templates:
                cursor.execute(index.sql(template))


def _dialect() -> Dialect:
    return DIALECTS[connection.vendor]
