"""What each release stored: a data folder, and a backup that the same release made of it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

FOLDER = Path(__file__).parent
RELEASES = sorted(dump.parent.name for dump in FOLDER.glob("*/database.sql"))
PASSWORD, TOKEN = "a password of the first release", "cb_token-of-the-first-release"


def backup_of(release):
    return FOLDER / "backups" / f"{release}.zip"


def write_data_folder(release, data, then=""):
    """Fill `data` as the release left it, and run the SQL in `then` on its database."""
    shutil.copytree(FOLDER / release / "builds", data / "builds")
    with closing(sqlite3.connect(data / "crashboard.sqlite3")) as database:
        database.executescript((FOLDER / release / "database.sql").read_text() + then)
