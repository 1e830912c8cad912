"""Telling an outage from a fault of the input."""

import errno
import sqlite3

from django import db

from symbols.base.errors import OutageError

_SQLITE_OUTAGES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
}
#: SQLSTATEs: connection, read-only standby, deadlock, resources, lock timeout, shutdown, I/O.
_POSTGRESQL_OUTAGES = ("08", "25006", "40", "53", "55P03", "57", "58")


def is_outage(error: BaseException) -> bool:
    """Tell whether the database, the storage or the disk is at fault, and not the input."""
    if isinstance(error, OSError):
        return error.errno in {errno.ENOSPC, errno.EDQUOT, errno.EROFS}
    if type(error).__module__.startswith("botocore."):  # from a download straight out of S3
        return True
    if isinstance(error, db.Error):
        # An OperationalError may also be a statement that is too large, and will always be.
        if code := getattr(error.__cause__, "sqlite_errorcode", None):
            return code & 0xFF in _SQLITE_OUTAGES
        if state := getattr(error.__cause__, "sqlstate", None):
            return bool(state.startswith(_POSTGRESQL_OUTAGES))
    return isinstance(error, OutageError | db.OperationalError | db.InterfaceError)
