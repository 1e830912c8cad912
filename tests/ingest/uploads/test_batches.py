"""Processed uploads move to the storage, and are read, saved and deleted there."""

import json
import zipfile
import zlib
from datetime import timedelta
from io import BytesIO, StringIO

import msgpack
import pytest
from django.core.files.storage import FileSystemStorage
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from crashboard.backups import save
from ingest.compression import decompress
from ingest.maintenance.delete import delete_crash, delete_issue
from ingest.maintenance.delete_project import delete_project
from ingest.maintenance.retention import apply_retention
from ingest.models import Upload, UploadBatch, upload_batches
from ingest.uploads import batches
from ingest.uploads.receive import receive_upload, recent_copy
from symbols.base import jobs, storage
from symbols.builds import orphans, outages
from symbols.models import LooseFile
from tests.support import needs
from tests.support.builds import add_builds
from tests.support.crashes import crash, settle, tombstone, upload
from tests.support.minidumps import SEGV_STACK, true_dump
from tests.support.upload_batches import move_uploads

UNAVAILABLE = "kept in the storage, which is unavailable"
REPORTS = needs.ROOT / "tests/fixtures/reports"
WITH_LOG = "06-15 09:59:59.000  4100  4100 I Engine  : Opened the diary\n" + "".join(
    f"06-15 10:00:00.000  4200  4200 F DEBUG   : {line}\n"
    for line in tombstone("read", pid=4100).splitlines()
)


class Killed(BaseException):
    pass


class Bucket:
    """A folder in place of S3, which can be down."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.is_down = folder, False
        for name in ("_open", "_save", "exists", "delete"):
            method = getattr(FileSystemStorage, name)
            monkeypatch.setattr(FileSystemStorage, name, self.unless_down(method))

    def unless_down(self, method):
        def call(instance, *arguments):
            if self.is_down and instance.location == str(self.folder):
                raise ConnectionError("secret.example is unreachable")
            return method(instance, *arguments)

        return call

    def come_back(self):
        self.is_down = False
        UploadBatch.objects.exclude(due_at=None).update(due_at=timezone.now())

    def files(self):
        return [path for path in self.folder.glob("uploads/*/*") if path.is_file()]

    def contents(self):
        packed = [msgpack.unpackb(path.read_bytes()) for path in self.files()]
        return sorted(decompress(each) for batch in packed for each in batch.values())


@pytest.fixture(autouse=True)
def bucket(settings, tmp_path, monkeypatch):
    settings.HAS_STORAGE_URL = True
    default = settings.STORAGES["default"] | {"OPTIONS": {"location": tmp_path}}
    settings.STORAGES = settings.STORAGES | {"default": default}
    monkeypatch.setattr(outages, "PAUSE_FACTOR", 0)
    # A test's own transaction never commits.
    monkeypatch.setattr(orphans.transaction, "on_commit", lambda action: action())
    return Bucket(tmp_path, monkeypatch)


@pytest.fixture
def two(project):
    """Crashes of two issues, with their uploads' bytes."""
    crashes = [crash(project, tombstone(name)) for name in ("read", "write")]
    return [(each, each.upload.data) for each in crashes]


@pytest.fixture
def clients(with_token, signed_in, admin):
    """For the API and for pages. They take an error's answer, as other clients do."""
    api, browser = with_token("read"), signed_in(admin)
    api.raise_request_exception = browser.raise_request_exception = False
    return api, browser


def data_of(stored):
    return Upload.objects.get(pk=stored.upload_id).data


def moved():
    return Upload.objects.filter(compressed=b"").count()


def sweep_a_day_later():
    LooseFile.objects.update(noted_at=timezone.now() - 2 * orphans.GRACE_PERIOD)
    orphans.sweep()


def meanwhile(monkeypatch, owner, name, action):
    """Do something once, just after the next call of a function."""
    function = getattr(owner, name)

    def call(*arguments):
        monkeypatch.setattr(owner, name, function)
        result = function(*arguments)
        action()
        return result

    monkeypatch.setattr(owner, name, call)


def test_uploads_that_were_read_share_a_file(project, two, bucket):
    rejected = upload(project, "No crash")
    pending, _ = receive_upload(project, [b"Not read yet"])

    move_uploads()
    sweep_a_day_later()

    assert len(bucket.files()) == 1
    assert list(Upload.objects.exclude(compressed=b"")) == [pending]
    assert [data_of(stored) for stored, _ in two] == [data for _, data in two]
    assert Upload.objects.get(pk=rejected.pk).data == b"No crash"


@pytest.mark.sqlite_only
def test_sqlite_can_reuse_the_room_that_uploads_took(project):
    def pages_in_use():
        query = "SELECT page_count - freelist_count FROM pragma_page_count, pragma_freelist_count"
        return connection.cursor().execute(query).fetchone()[0]

    empty = pages_in_use()
    Upload.objects.bulk_create(
        Upload(project=project, key=str(n), size=1, status="processed", compressed=bytes(2000))
        for n in range(400)
    )
    taken = pages_in_use() - empty

    move_uploads()

    assert pages_in_use() - empty < taken / 3


def test_nothing_moves_without_a_storage_url(two, settings, bucket):
    settings.HAS_STORAGE_URL = False

    move_uploads()

    assert (moved(), bucket.files()) == (0, [])


def test_an_upload_of_release_0_1_0_moves_as_it_is(two):
    stored, data = two[0]
    Upload.objects.filter(pk=stored.upload_id).update(compressed=zlib.compress(data))

    move_uploads()

    assert (moved(), data_of(stored)) == (2, data)


@pytest.mark.parametrize("limit", ["BATCH_BYTES", "BATCH_UPLOADS"])
def test_batches_are_bounded(two, bucket, monkeypatch, limit):
    monkeypatch.setattr(batches, limit, 1)

    move_uploads()

    assert len(bucket.files()) == 2


def test_projects_share_no_file_and_take_theirs_with_them(project, other_project, two, bucket):
    kept = upload(other_project, tombstone("other")).data
    move_uploads()
    assert len(bucket.files()) == 2

    delete_project(project)
    move_uploads()

    assert bucket.contents() == [kept]
    assert UploadBatch.objects.count() == 1


@pytest.mark.parametrize("how", ["crash", "issue", "retention"])
def test_deleting_takes_the_bytes_out_of_the_storage(two, bucket, settings, how):
    (deleted, _), (kept, data) = two
    move_uploads()

    if how == "crash":
        delete_crash(deleted)
    elif how == "issue":
        delete_issue(deleted.issue)
    else:
        settings.CRASHBOARD_KEEP_UPLOADS_DAYS = 1
        Upload.objects.filter(crashes=deleted).update(created_at=timezone.now() - timedelta(2))
        apply_retention()
    move_uploads()

    assert bucket.contents() == [data] == [data_of(kept)]


def test_deleting_a_rejected_upload_does_too(project, bucket, signed_in, admin):
    rejected = upload(project, "No crash")
    move_uploads()

    signed_in(admin).post(f"/uploads/{rejected.pk}/delete/")
    move_uploads()

    assert bucket.files() == []


def test_an_upload_that_is_deleted_while_it_moves_does_not_stay(two, bucket, monkeypatch):
    (deleted, _), (kept, data) = two
    meanwhile(monkeypatch, storage, "save", lambda: delete_crash(deleted))

    move_uploads()

    assert bucket.contents() == [data] == [data_of(kept)]


def test_a_worker_whose_batch_was_taken_over_leaves_nothing(two, bucket, monkeypatch):
    def take_over():
        UploadBatch.objects.update(due_at=timezone.now())
        move_uploads()

    meanwhile(monkeypatch, storage, "save", take_over)

    move_uploads()

    assert bucket.contents() == sorted(data for _, data in two)
    assert [data_of(stored) for stored, _ in two] == [data for _, data in two]


def test_a_kill_after_writing_loses_nothing_and_its_file_is_swept(two, bucket, monkeypatch):
    def kill():
        raise Killed

    meanwhile(monkeypatch, storage, "save", kill)
    with pytest.raises(Killed):
        move_uploads()
    assert (moved(), len(bucket.files())) == (0, 1)

    UploadBatch.objects.update(due_at=timezone.now())
    move_uploads()
    sweep_a_day_later()

    assert bucket.contents() == sorted(data for _, data in two)
    assert moved() == 2


def test_a_reader_follows_a_batch_that_is_written_anew(two, monkeypatch):
    (deleted, _), (kept, data) = two
    move_uploads()
    delete_crash(deleted)

    def write_anew():
        batches.write_pending()
        upload_batches.read_batch_file.cache_clear()  # as if in another process

    meanwhile(monkeypatch, Upload, "_batch_file", write_anew)

    assert data_of(kept) == data


def test_moving_and_deleting_wait_for_an_outage_to_end(project, two, bucket):
    move_uploads()
    bucket.is_down = True
    for stored, _ in two:
        delete_crash(stored)
    late = crash(project, tombstone("late"))
    data = data_of(late)

    move_uploads()
    move_uploads()
    assert moved() == 0
    assert list(UploadBatch.objects.values_list("detail", "attempts")) == [(jobs.WAITING, 0)] * 2

    bucket.come_back()
    move_uploads()
    assert bucket.contents() == [data] == [data_of(late)]


def test_pages_and_the_api_say_the_same_of_a_moved_upload(project, clients):
    api, browser = clients
    stored = crash(project, WITH_LOG)

    def answers():
        return [
            api.get(f"/api/v1/uploads/{stored.upload_id}/raw/").getvalue(),
            api.get(f"/api/v1/crashes/{stored.pk}/").text,
            api.get(f"/api/v1/issues/{stored.issue_id}/brief/").text,
            browser.get(f"/crashes/{stored.pk}/log/").text,
        ]

    before = answers()
    move_uploads()

    assert moved() == 1
    assert answers() == before
    assert all("Opened the diary" in str(answer) for answer in before)
    assert "Opened the diary" in browser.get(f"/uploads/{stored.upload_id}/").text
    assert recent_copy(project, WITH_LOG.encode()) == stored.upload


@pytest.mark.parametrize(
    ("fault", "status", "cause"),
    [("down", 503, UNAVAILABLE), ("lost", 410, "has no file"), ("damaged", 410, "is damaged")],
)
def test_readers_name_the_cause_and_show_the_rest(project, clients, bucket, fault, status, cause):
    api, browser = clients
    logged = crash(project, WITH_LOG)
    asan, anr = (crash(project, (REPORTS / name).read_bytes()) for name in ("asan.txt", "anr.txt"))
    move_uploads()
    (file,) = bucket.files()
    if fault == "down":
        bucket.is_down = True
    elif fault == "lost":
        file.unlink()
    else:
        file.write_bytes(file.read_bytes()[:-1])

    refused = [
        api.get(f"/api/v1/uploads/{logged.upload_id}/raw/"),
        browser.get(f"/crashes/{logged.pk}/log/"),
        browser.get(f"/crashes/{logged.pk}/threads/"),
    ]
    partial = [
        api.get(f"/api/v1/crashes/{logged.pk}/"),
        *(api.get(f"/api/v1/issues/{each.issue_id}/brief/") for each in (logged, asan, anr)),
        browser.get(f"/issues/{asan.issue_id}/"),
        browser.get(f"/uploads/{logged.upload_id}/"),
    ]

    assert [answer.status_code for answer in refused + partial] == [status] * 3 + [200] * 6
    assert [cause in answer.text for answer in refused + partial] == [True] * 9
    assert not any("secret.example" in answer.text for answer in refused + partial)
    assert partial[0].json()["frames"][0]["function"] == "read"
    assert api.get(f"/api/v1/issues/{asan.issue_id}/").status_code == 200
    assert recent_copy(project, WITH_LOG.encode()) is None


def test_reprocessing_stops_in_an_outage_and_skips_what_is_lost(two, bucket):
    move_uploads()
    bucket.is_down = True
    with pytest.raises(CommandError, match=UNAVAILABLE):
        call_command("reprocess", "--dry-run")

    bucket.come_back()
    call_command("reprocess", stdout=(out := StringIO()), stderr=out)
    assert "read 2 uploads" in out.getvalue()
    assert "Skipped" not in out.getvalue()

    bucket.files()[0].unlink()
    upload_batches.read_batch_file.cache_clear()
    call_command("reprocess", stdout=out, stderr=out)
    assert "Skipped 2 uploads: The upload was moved to the storage, which has no" in out.getvalue()


def test_a_moved_minidump_is_walked_again(project):
    dump = true_dump()
    stored = crash(project, dump.data)
    move_uploads()

    add_builds(*dump.builds.own)
    settle()

    assert moved() == 1
    assert project.crashes.get(pk=stored.pk).report.frames[0].function == SEGV_STACK[0]


@pytest.mark.django_db(transaction=True)
def test_a_backup_holds_the_file_that_its_rows_name(two, monkeypatch):
    (deleted, _), (kept, data) = two
    move_uploads()
    delete_crash(deleted)
    meanwhile(monkeypatch, save.tables, "file_names", batches.write_pending)

    lost = save.save_backup(saved := BytesIO())

    assert lost == set()
    with zipfile.ZipFile(saved) as zipped:
        (name,) = json.loads(zipped.read("manifest.json"))["files"]
        assert name in zipped.read("tables/ingest.UploadBatch.jsonl").decode()
        contents = msgpack.unpackb(zipped.read(f"builds/{name}"))
    assert {key: decompress(each) for key, each in contents.items()} == {kept.upload_id.hex: data}
