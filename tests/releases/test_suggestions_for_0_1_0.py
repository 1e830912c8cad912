"""What 0.1.0 stored is indexed, here from a backup, and none of it is joined."""

import sqlite3
from contextlib import closing

import pytest

from ingest.models import packing
from tests.ingest.formats.samples import only
from tests.releases.stored import TOKEN, write_data_folder
from tests.support import crashy
from tests.support.alike import alike
from tests.support.crashes import tombstone
from tests.support.servers import Installation, Server, Site, api_client, eventually

MATCHES = "print(*Match.objects.order_by('pk').values_list('state', 'issue', 'other'))"


def failed_check(model):
    return tombstone(
        "0000000000001000  /apex/com.android.runtime/lib64/bionic/libc.so (abort+164)",
        "load",
        signal="6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------",
        message=f"Check failed: version == 3 unsupported schema in model_{model}.pte",
    )


def write_old_folder(data, report):
    """Give issues 2 and 3 of the stored release two reports of one bug."""
    write_data_folder("0.1.0", data)
    with closing(sqlite3.connect(data / "crashboard.sqlite3")) as database:
        for pk in (2, 3):
            database.execute(
                "UPDATE ingest_trace SET packed_sample = :it, packed_resolved = :it WHERE id = :pk",
                {"it": packing.pack(only(report(pk))), "pk": pk},
            )
        database.commit()


@pytest.mark.parametrize("report", [alike, failed_check], ids=["alike stacks", "one signature"])
def test_stored_issues_are_only_suggested_and_a_new_crash_joins_one(tmp_path, new_database, report):
    old, server = Installation(tmp_path / "old"), Server(tmp_path / "new", **new_database())
    write_old_folder(old.data, report)
    old.run("backup", tmp_path / "backup.zip")
    server.run("restore", tmp_path / "backup.zip")

    with server, api_client(server.url, TOKEN) as api:
        eventually(lambda: api.get(f"builds/{crashy.BUILD_ID}/").json()["has_unwind_data"])
        eventually(lambda: not api.get("projects/default/changes/").json()["results"])

        assert server.python(MATCHES) == "('suggested', 3, 2)"
        assert [api.get(f"issues/{pk}/").json()["id"] for pk in (1, 2, 3)] == [1, 2, 3]
        assert api.get("issues/2/history/").json()["results"] == []
        assert api.get("issues/2/similar/").json()["results"][0]["issue"]["id"] == 3
        assert server.run("digest", "--now") == "Nothing to send."

        assert Site(server, "default").upload(report(4))["crashes"][0]["issue"] == 2
