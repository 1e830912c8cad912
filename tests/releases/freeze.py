"""Store a small data folder of the current release, and a backup of it: python -m tests.releases

Run it once for each release that changes what is stored, and never edit the result.
"""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from tests.releases.sample_data import fill_default, fill_shop
from tests.releases.stored import FOLDER, backup_of
from tests.support.receiver import Receiver
from tests.support.servers import Server


def freeze():
    release = version("crashboard")
    target = FOLDER / release
    target.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        server = Server(data, migrates=True, CRASHBOARD_WEBHOOK_NETWORKS="127.0.0.1/32")
        with Receiver() as receiver, server:
            fill_default(server)
            fill_shop(server, receiver)
        # Python cannot dump a virtual table, and every start makes these if they are missing.
        server.python("from crashboard.search import text_index; text_index.drop()")
        with closing(sqlite3.connect(data / "crashboard.sqlite3")) as database:
            dump = "".join(f"{line}\n" for line in database.iterdump())
        (target / "database.sql").write_text(dump)
        shutil.copytree(data / "builds", target / "builds")
        server.run("backup", backup_of(release))
