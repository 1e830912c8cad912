"""A text index on each database. `TextIndex.sql` fills in the braces."""

import re
from collections.abc import Callable
from typing import NamedTuple

from django.db import connection


class Dialect(NamedTuple):
    create: tuple[str, ...]
    drop: tuple[str, ...]
    #: Asks for the triggers, without which an index may be out of date.
    is_installed: str
    #: The ids of rows that may hold a text, given its pattern.
    select: str
    #: Returns "" for a text that has no trigram.
    pattern: Callable[[str], str]


def _every_trigram(text: str) -> str:
    """Turn `abcd` into `"abc" "bcd"`."""
    trigrams = dict.fromkeys(text[start : start + 3] for start in range(len(text) - 2))
    return " ".join('"' + trigram.replace('"', '""') + '"' for trigram in trigrams)


_ADD = "INSERT INTO {index} (rowid, text) VALUES (new.id, {new_text});"
_REMOVE = "INSERT INTO {index} ({index}, rowid, text) VALUES ('delete', old.id, {old_text});"
SQLITE = Dialect(
    create=(
        # It stores neither the text nor where in it a trigram is.
        """CREATE VIRTUAL TABLE {index}
           USING fts5(text, tokenize=trigram, content='', detail=none, columnsize=0)""",
        "INSERT INTO {index} (rowid, text) SELECT id, {new_text} FROM {table} AS new ORDER BY id",
        "CREATE TRIGGER {index}_insert AFTER INSERT ON {table} BEGIN " + _ADD + " END",
        "CREATE TRIGGER {index}_delete AFTER DELETE ON {table} BEGIN " + _REMOVE + " END",
        """CREATE TRIGGER {index}_update AFTER UPDATE OF {columns} ON {table}
           WHEN {old_text} <> {new_text} BEGIN """
        + _REMOVE
        + _ADD
        + " END",
    ),
    drop=(
        "DROP TRIGGER IF EXISTS {index}_insert",
        "DROP TRIGGER IF EXISTS {index}_delete",
        "DROP TRIGGER IF EXISTS {index}_update",
        "DROP TABLE IF EXISTS {index}",
    ),
    is_installed="SELECT count(*) FROM sqlite_master WHERE name = '{index}_update'",
    select="SELECT rowid FROM {index} WHERE {index} MATCH %s",
    pattern=_every_trigram,
)


def _anywhere(text: str) -> str:
    """pg_trgm takes its trigrams from letters and digits, in some locales only those of ASCII."""
    if not re.search(r"[A-Za-z0-9]{3}", text):
        return ""
    return f"%{connection.ops.prep_for_like_query(text)}%"


POSTGRESQL = Dialect(
    create=(
        "CREATE EXTENSION IF NOT EXISTS pg_trgm",
        # A table of its own, or each update of a row's count would index its text again.
        "CREATE TABLE {index} (id bigint PRIMARY KEY, text text NOT NULL)",
        """CREATE FUNCTION {index}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
               IF TG_OP = 'DELETE' THEN
                   DELETE FROM {index} WHERE id = old.id;
               ELSE
                   INSERT INTO {index} VALUES (new.id, upper({new_text}))
                   ON CONFLICT (id) DO UPDATE SET text = excluded.text;
               END IF;
               RETURN NULL;
           END $$""",
        # The triggers come before the rows: their lock keeps writers out until the commit.
        """CREATE TRIGGER {index}_rows AFTER INSERT OR DELETE ON {table}
           FOR EACH ROW EXECUTE FUNCTION {index}()""",
        """CREATE TRIGGER {index}_update AFTER UPDATE OF {columns} ON {table}
           FOR EACH ROW WHEN ({old_text} <> {new_text}) EXECUTE FUNCTION {index}()""",
        "INSERT INTO {index} SELECT id, upper({new_text}) FROM {table} AS new",
        # Every search reads the whole list of pending entries, which is 4 MB by default.
        "CREATE INDEX ON {index} USING gin (text gin_trgm_ops) WITH (gin_pending_list_limit = 256)",
        "ANALYZE {index}",
    ),
    drop=("DROP FUNCTION IF EXISTS {index} CASCADE", "DROP TABLE IF EXISTS {index}"),
    is_installed="""SELECT count(*) FROM pg_trigger
                    WHERE tgrelid = '{table}'::regclass AND tgname = '{index}_update'""",
    select="SELECT id FROM {index} WHERE text LIKE upper(%s)",
    pattern=_anywhere,
)
DIALECTS = {"sqlite": SQLITE, "postgresql": POSTGRESQL}
