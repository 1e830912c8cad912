"""An upgrade, or a restored backup, indexes what 0.1.0 stored and joins none of it."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from ingest.models import packing
from tests.ingest.formats.samples import only
from tests.releases.freeze import FOLDER, TOKEN
from tests.support.alike import alike
from tests.support.servers import Server, Site, api_client, eventually

BUSY = """from crashboard.queues import QUEUES
from ingest.traces.outdated import is_up_to_date
is_queued = any(queue.jobs.exclude(due_at=None).exists() for queue in QUEUES)
print(is_queued or not is_up_to_date(Project.objects.get()))"""
MATCHES = "print(*Match.objects.order_by('pk').values_list('state', 'issue', 'other'))"


def write_old_folder(data):
    """Give issues 2 and 3 of the stored release one bug's stacks, from two builds of a library."""
    shutil.copytree(FOLDER / "0.1.0" / "builds", data / "builds")
    with closing(sqlite3.connect(data / "crashboard.sqlite3")) as database:
        database.executescript((FOLDER / "0.1.0" / "database.sql").read_text())
        for pk in (2, 3):
            database.execute(
                "UPDATE ingest_trace SET packed_sample = :it, packed_resolved = :it WHERE id = :pk",
                {"it": packing.pack(only(alike(pk))), "pk": pk},
            )
        database.commit()


@pytest.fixture(params=["upgraded", "restored"])
def server(request, tmp_path, new_database):
    old = Server(tmp_path / "old")
    write_old_folder(old.data)
    if request.param == "upgraded":
        return old
    old.run("backup", tmp_path / "backup.zip")
    new = Server(tmp_path / "new", **new_database())
    new.run("restore", tmp_path / "backup.zip")
    return new


def test_stored_issues_are_only_suggested_and_a_new_crash_joins_one(server):
    with server, api_client(server.url, TOKEN) as api:
        eventually(lambda: server.python(BUSY) == "False")

        assert server.python(MATCHES) == "('suggested', 3, 2)"
        assert [api.get(f"issues/{pk}/").json()["id"] for pk in (1, 2, 3)] == [1, 2, 3]
        assert api.get("issues/2/history/").json()["results"] == []
        assert api.get("issues/2/similar/").json()["results"][0]["issue"]["id"] == 3
        assert server.run("digest", "--now") == "Nothing to send."

        assert Site(server, "default").upload(alike(4))["crashes"][0]["issue"] == 2
