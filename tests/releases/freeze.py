"""Store a small data folder of the current release: python -m tests.releases

Run it once for each release that changes what is stored, and never edit the result.
"""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from tests.support import crashy
from tests.support.crashes import backtrace, tombstone
from tests.support.servers import Server, Site

FOLDER = Path(__file__).parent
PASSWORD, TOKEN = "a password of the first release", "cb_token-of-the-first-release"
PEOPLE = f"""
from ingest import triage
user = User.objects.create_user("member", "member@example.com", {PASSWORD!r}, timezone="Asia/Tokyo")
triage.comment(Issue.objects.get(pk=1), "Only with the small model", user)
Token.objects.create(digest=Token.digest_of({TOKEN!r}), scopes=["read", "upload", "symbols", "write"])
Project.objects.update(skip_patterns="log_fatal", timezone="Europe/Berlin")
Library.objects.create(
    project=Project.objects.get(), name="Player", symbols="play*",
    tracker_kind="github", tracker_url="https://github.com/example/player",
)
"""


def fill(server):
    site, api = Site(server, "default"), server.api
    server.run("subscribe", "team@example.com")
    site.upload_build(crashy.STRIPPED, app_version="2.0")
    site.upload_build(crashy.DEBUG)
    site.upload(crashy.tombstone(), tag="model:small")
    server.python(PEOPLE)
    site.upload(crashy.lldb_backtrace(image_list=True), os_version="26.4")
    site.upload(tombstone("log_fatal", "play_track", message="Track 7 is missing", pid=7))
    site.upload(backtrace("play_queue"), os_version="26.4")
    site.upload("No crash here.")
    for response in (
        api.patch("issues/1/", json={"resolved_in": "2.1", "assignee": "member"}),
        api.post("issues/3/merge/", json={"issues": [4]}),
        api.patch("crashes/4/", json={"os_version": "26.5", "device": "iPhone17,3"}),
        api.post("issues/3/filings/", json={"reference": "FB1234567", "workaround": "Restart"}),
    ):
        response.raise_for_status()
    server.run("digest", "--now")


def freeze():
    target = FOLDER / version("crashboard")
    target.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        with Server(Path(scratch, "data"), migrates=True) as running:
            fill(running)
        with closing(sqlite3.connect(running.data / "crashboard.sqlite3")) as database:
            (target / "database.sql").write_text(
                "".join(f"{line}\n" for line in database.iterdump())
            )
        shutil.copytree(running.data / "builds", target / "builds")
