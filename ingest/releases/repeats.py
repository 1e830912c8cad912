"""Telling which crashed sessions are an installation's first of the day, and which repeat it.

One phone in a crash loop ends hundreds of sessions, and must not make its release look worse.
"""

from collections import Counter
from typing import NamedTuple

from django.db.backends.utils import CursorWrapper

from ingest.models import SeenSession

_REMEMBER = """
    INSERT INTO ingest_seensession (id, counter_id, outcome) VALUES (%s, %s, %s)
    ON CONFLICT DO NOTHING"""
_ADD = """
    UPDATE ingest_sessioncount SET identified = identified + %s, repeated = repeated + %s
    WHERE id = %s"""


class CrashedSession(NamedTuple):
    #: A hash of its installation, release and day. It is remembered as a session's id is.
    install_day_id: int
    counter_id: int


def count(cursor: CursorWrapper, sessions: list[CrashedSession]) -> None:
    """Call this once for each crashed session, in the transaction that locked its counter."""
    identified: Counter[int] = Counter()
    repeated: Counter[int] = Counter()
    for install_day_id, counter_id in sorted(sessions):
        cursor.execute(_REMEMBER, [install_day_id, counter_id, SeenSession.Outcome.CRASHED.value])
        identified[counter_id] += 1
        if not cursor.rowcount:
            repeated[counter_id] += 1
    for counter_id, added in identified.items():
        cursor.execute(_ADD, [added, repeated[counter_id], counter_id])
