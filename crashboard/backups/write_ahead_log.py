"""SQLite's write-ahead log, which grows for as long as a backup holds its snapshot."""

from django.db import connection


def shrink() -> None:
    """Copy the log into the database, so that no upload has to, and empty it if nobody uses it.

    Otherwise the next writer that starts the log anew cuts it to its `journal_size_limit`.
    """
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        # This does the slow part, and takes no lock that a writer needs.
        cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")
        (timeout,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        # Truncating would keep all writers out for as long as it waited for a reader.
        cursor.execute("PRAGMA busy_timeout = 0")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {timeout}")
