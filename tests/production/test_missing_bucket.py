"""A bucket that does not exist is an outage, and says nothing about any build."""

import zipfile
from io import BytesIO

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from crashboard.backups import restore, save
from crashboard.config.storage_url import s3_options
from ingest.maintenance.delete import delete_crash
from ingest.models import Upload, UploadBatch
from symbols.base import storage
from symbols.base.errors import OutageError
from symbols.base.jobs import WAITING
from symbols.builds import outages
from symbols.builds.receive import receive_build
from tests.support.crashes import crash, tombstone
from tests.support.upload_batches import move_uploads

pytestmark = pytest.mark.slow


@pytest.fixture
def use_bucket(s3, settings, monkeypatch):
    def use(bucket):
        environment = s3.new_storage()
        url = environment.pop("CRASHBOARD_STORAGE_URL").replace(s3.BUCKET, bucket)
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        default = {"BACKEND": "symbols.base.s3.BucketStorage", "OPTIONS": s3_options(url)}
        settings.STORAGES = settings.STORAGES | {"default": default}

    return use


def test_a_missing_file_is_only_that(use_bucket, s3, tmp_path):
    use_bucket(s3.BUCKET)
    assert not storage.exists("files/a")
    assert storage.delete("files/a")
    with pytest.raises(FileNotFoundError):
        storage.fetch("files/a", tmp_path / "a")


def test_a_missing_bucket_is_an_outage(use_bucket, tmp_path):
    use_bucket("misspelt")
    assert not storage.delete("files/a")
    cause = "^The storage has no bucket 'misspelt'"
    with pytest.raises(OutageError, match=cause):
        storage.exists("files/a")
    with pytest.raises(OutageError, match=cause):
        storage.fetch("files/a", tmp_path / "a")
    with pytest.raises(OutageError, match=cause):
        default_storage.open("files/a")


@pytest.mark.django_db(transaction=True)
def test_uploads_wait_for_the_right_bucket(use_bucket, s3, project, settings):
    settings.HAS_STORAGE_URL = True
    deleted, kept = (crash(project, tombstone(name)) for name in ("read", "write"))
    data = kept.upload.data
    use_bucket(s3.BUCKET)
    right = settings.STORAGES
    move_uploads()
    first = UploadBatch.objects.get().file.name

    use_bucket("misspelt")
    delete_crash(deleted)
    move_uploads()
    assert UploadBatch.objects.get().detail == WAITING

    settings.STORAGES = right
    UploadBatch.objects.update(due_at=timezone.now())
    outages._outages.clear()
    move_uploads()
    assert not storage.exists(first)
    assert Upload.objects.get(compressed=b"").data == data


@pytest.mark.django_db(transaction=True)
def test_it_stops_a_backup_but_no_restore_to_a_server_that_creates_it(use_bucket, s3):
    use_bucket(s3.BUCKET)
    name = str(receive_build([b"build"], "libapp.so").file)
    save.save_backup(saved := BytesIO())

    use_bucket("created-by-its-first-file")
    with pytest.raises(OutageError, match="no bucket"):
        save.save_backup(BytesIO())
    restore._restore_file(zipfile.ZipFile(saved), name)
    with default_storage.open(name) as restored:
        assert restored.read() == b"build"
