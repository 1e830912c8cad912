"""`backup` and `restore`, which are also the way from one kind of database to the other."""

import json
import subprocess
import zipfile
from io import BytesIO
from pathlib import Path

import pytest
from django.core.files.storage import default_storage

from crashboard.backups import save
from symbols.base import storage
from symbols.builds import index_uploads
from symbols.builds.receive import receive_build
from symbols.models import BuildFile
from tests.production.load import Load, report
from tests.production.setups import Alone, ScaledOut
from tests.support import crashy
from tests.support.envelopes import crash, envelope, session
from tests.support.servers import Installation, api_client, eventually

slow = pytest.mark.slow
SEND_FROM_AN_SDK = f"""
from django.test import Client
from crashboard.sentry import dsns
from ingest.models import Project
dsn = dsns.current(Project.objects.get(slug="demo"))
route = f"/os/iOS-18.1/api/{{dsn.project_id}}/envelope/?sentry_key={{dsn.key}}"
body = {envelope(session("crashed"), session(), crash(handled=True))!r}
Client(SERVER_NAME="localhost").post(route, body, "text/plain")
"""
MOVE_UPLOADS = """
from django.conf import settings
from ingest.uploads import batches
settings.HAS_STORAGE_URL = True
batches.start_batches()
assert batches.write_pending()
"""
READ_MOVED_UPLOADS = """
from ingest.models import Upload
moved = Upload.objects.filter(compressed=b"").order_by("batch")
assert moved and all(len(upload.data) == upload.size for upload in moved)
"""
QUEUE_AN_ALERT = """
from crashboard.alerts.announce import queue_test
from ingest.models import Project
project = Project.objects.create(slug="app", name="App")
queue_test(project.channels.create(type="mail", email="team@example.com"))
"""


def tables_of(backup):
    with zipfile.ZipFile(backup) as zipped:
        return {
            name: sorted(json.dumps(json.loads(line), sort_keys=True) for line in zipped.open(name))
            for name in zipped.namelist()
            if name.startswith("tables/")
        }


def rewritten(backup, target, change):
    """Copy a backup, with `change(name, data)` applied to each member."""
    with zipfile.ZipFile(backup) as source, zipfile.ZipFile(target, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, change(name, source.read(name)))
    return target


def refusal(installation, *arguments):
    result = installation.attempt(*arguments)
    assert result.returncode == 1
    assert result.stderr.startswith("CommandError: "), result.stderr
    return result.stderr


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    """The backup of a SQLite installation that holds the demo."""
    folder = tmp_path_factory.mktemp("backup")
    source = Installation(folder / "data")
    source.run("demo")
    source.run("subscribe", "team@example.com", "--project", "demo")
    source.python(SEND_FROM_AN_SDK + MOVE_UPLOADS)
    source.run("backup", folder / "backup.zip")
    return folder / "backup.zip"


@slow
def test_a_backup_under_load_moves_an_installation_to_postgres_and_s3(tmp_path, outside_parts):
    backup = tmp_path / "backup.zip"
    with Alone(tmp_path / "old") as old:
        old.site.upload_build(crashy.UNSTRIPPED)
        token = old.run("token", "--scope", "admin")
        with Load(old, 3000, held=True) as load:
            load.allowed = 200
            eventually(lambda: load.has_reached(200))
            before = dict(load.acknowledged)
            saver = old.process("backup", backup).start()

            def is_saved():
                load.allowed = min(len(load.acknowledged) + 16, 3000)
                return saver.popen.poll() is not None

            eventually(is_saved)
            load.cancelled.set()
        assert saver.popen.returncode == 0, saver.output
    assert backup.stat().st_mode & 0o777 == 0o600

    new = ScaledOut(tmp_path, **outside_parts)
    assert "CRASHBOARD_SECRET_KEY differs" in new.attempt("restore", backup).stderr
    assert (new.data / "secret_key").read_text() == (old.data / "secret_key").read_text()
    new.assert_counts_agree()
    with new, api_client(new.url, token) as api:
        new.wait_until_idle()
        for number, upload_id in list(before.items())[::10]:
            assert api.get(f"uploads/{upload_id}/raw/").text == report(number)
        uploads = len(tables_of(backup)["tables/ingest.Upload.jsonl"])
        assert sum(issue["count"] for issue in new.site.issues()) == uploads >= len(before)

        (crash,) = new.site.upload(crashy.tombstone())["crashes"]
        assert [frame["function"] for frame in crash["frames"]] == crashy.FUNCTIONS
        new.assert_counts_agree()


@slow
def test_every_row_survives_the_way_to_postgres_and_back_through_a_pipe(backup, postgres, tmp_path):
    there = Installation(tmp_path / "there", **postgres.new_database())
    back = Installation(tmp_path / "back")
    there.run("migrate")
    there.run("restore", backup)

    saver = subprocess.Popen([there.command, "backup", "-"], env=there.env, stdout=subprocess.PIPE)
    with saver:
        subprocess.run([back.command, "restore", "-"], env=back.env, stdin=saver.stdout, check=True)
    back.python(READ_MOVED_UPLOADS)
    back.run("backup", tmp_path / "again.zip")

    assert len(tables_of(backup)["tables/ingest.Crash.jsonl"]) > 100
    for table in ("ingest.SessionCount", "ingest.SeenSession", "sentry.Dsn", "sentry.Discard"):
        assert tables_of(backup)[f"tables/{table}.jsonl"]
    assert tables_of(tmp_path / "again.zip") == tables_of(backup)
    assert "is not empty" in refusal(there, "restore", backup)


@slow
def test_a_backup_of_an_earlier_release_is_migrated(tmp_path):
    old, new = Installation(tmp_path / "old"), Installation(tmp_path / "new")
    old.run("token", "--scope", "read", "--name", "from before")
    old.run("migrate", "sessions", "zero")

    old.run("backup", tmp_path / "old.zip")
    new.run("restore", tmp_path / "old.zip")

    assert old.attempt("migrate", "--check").returncode == 1
    new.run("migrate", "--check")
    code = "from crashboard.accounts.models import Token; print(Token.objects.get())"
    assert new.python(code) == "from before"


@slow
def test_a_restore_that_fails_can_be_tried_again(backup, tmp_path):
    target = Installation(tmp_path / "data")

    def cut(name, data):
        return data[:-20] if "ingest.Tally" in name else data

    def newer(name, data):
        return data.replace(b'"0001_initial"', b'"0099_future"') if "manifest" in name else data

    (tmp_path / "half.zip").write_bytes(backup.read_bytes()[:10_000])
    assert "is damaged" in refusal(target, "restore", tmp_path / "half.zip")
    assert "is damaged" in refusal(target, "restore", rewritten(backup, tmp_path / "a.zip", cut))
    assert "newer" in refusal(target, "restore", rewritten(backup, tmp_path / "b.zip", newer))

    target.run("restore", backup)
    target.run("recount", "--check")
    assert "is not empty" in refusal(target, "restore", backup)


@slow
def test_a_restore_keeps_channels_and_sends_no_old_alert(tmp_path):
    old, new = Installation(tmp_path / "old"), Installation(tmp_path / "new")
    old.run("migrate")
    old.python(QUEUE_AN_ALERT)
    old.run("backup", tmp_path / "old.zip")
    new.run("restore", tmp_path / "old.zip")

    show = "row = Delivery.objects.get(); print(row.channel, row.status, row.due_at)"
    code = f"from crashboard.alerts.models import Delivery; {show}"
    assert new.python(code) == "team@example.com rejected None"


def test_a_backup_needs_an_installation_and_replaces_no_file(tmp_path):
    nothing = Installation(tmp_path / "data")
    (tmp_path / "taken").write_text("precious")

    assert "no installation" in refusal(nothing, "backup", tmp_path / "new.zip")
    assert "exists already" in refusal(nothing, "backup", tmp_path / "taken")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "taken"]


@pytest.mark.django_db(transaction=True)
def test_a_build_that_is_indexed_during_a_backup_is_in_it(monkeypatch):
    receive_build([crashy.STRIPPED.read_bytes()], "libcrashy.so")
    fetch = storage.fetch

    def overtaken(name, target):
        monkeypatch.setattr(storage, "fetch", fetch)
        index_uploads.index_pending()
        fetch(name, target)

    monkeypatch.setattr(storage, "fetch", overtaken)

    assert save.save_backup(saved := BytesIO()) == set()
    member = f"builds/{BuildFile.objects.get().file}"
    assert zipfile.ZipFile(saved).read(member) == crashy.STRIPPED.read_bytes()


@pytest.mark.django_db(transaction=True)
def test_a_file_that_the_storage_lost_is_named_and_stops_nothing():
    upload = receive_build([b"soon gone"], "libgone.so")
    Path(default_storage.path(str(upload.file))).unlink()

    assert save.save_backup(saved := BytesIO()) == {str(upload.file)}
    assert len(tables_of(saved)["tables/symbols.BuildUpload.jsonl"]) == 1
