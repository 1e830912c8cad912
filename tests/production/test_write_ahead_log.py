"""SQLite's log grows while a backup holds its snapshot, and must not stay that large."""

import sqlite3
from contextlib import closing

from symbols.base.units import MB
from tests.support.servers import Installation


def test_a_backup_empties_the_log_or_leaves_it_to_the_next_writers(tmp_path):
    shell = Installation(tmp_path / "data")
    shell.run("token", "--scope", "read")
    database, log = shell.data / "crashboard.sqlite3", shell.data / "crashboard.sqlite3-wal"
    # Like a server's, these connections keep SQLite from deleting the log altogether.
    with (
        closing(sqlite3.connect(database, isolation_level=None)) as writer,
        closing(sqlite3.connect(database, isolation_level=None)) as reader,
    ):
        writer.execute("CREATE TABLE ballast (data)")
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM ballast").fetchone()
        writer.execute("INSERT INTO ballast VALUES (zeroblob(?))", [40 * MB])

        shell.run("backup", tmp_path / "beside-a-reader.zip")
        assert log.stat().st_size > 40 * MB

        reader.execute("ROLLBACK")
        shell.python("for slug in 'ab': Project.objects.create(slug=slug, name=slug)")
        assert log.stat().st_size == 32 * MB

        shell.run("backup", tmp_path / "alone.zip")
        assert log.stat().st_size == 0
