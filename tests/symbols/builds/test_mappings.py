"""Storing R8 mappings, whose UUID is in their name."""

import gzip
import hashlib
import uuid

import pytest
from django.core.files.storage import default_storage

from symbols.builds import index_cache
from symbols.builds.catalog import StoredCatalog
from symbols.builds.delete import delete_build
from symbols.builds.receive import has_upload
from symbols.models import Build, BuildFile
from tests.support import crashy, java_app
from tests.support.builds import add_builds, zipped

pytestmark = pytest.mark.django_db
TEXT = java_app.MAPPING.read_bytes()
OTHER = uuid.UUID(int=7)


def real_name(build_id=java_app.BUILD_ID):
    return StoredCatalog().image(build_id).retracer.class_name("a.a")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (f"/proguard/{java_app.NAME}", TEXT),
        (f"{java_app.BUILD_ID.upper()} (1).txt", TEXT),
        (f"{java_app.NAME}.gz", gzip.compress(TEXT)),
        (f"{OTHER}.zip", zipped({f"proguard/{java_app.NAME}": TEXT})),
    ],
    ids=["path", "saved by a browser", "gzip", "zip"],
)
def test_the_name_gives_the_uuid(name, content):
    upload = add_builds(content, name=name)
    assert upload.builds == [{"build_id": java_app.BUILD_ID, "name": "R8 mapping", "arch": "java"}]
    file = BuildFile.objects.get()
    assert (file.kind, file.file.read()) == ("mapping", TEXT)
    assert real_name() == "com.example.Player"


def test_one_without_a_uuid_is_skipped_with_advice():
    assert "Name it UUID.txt" in add_builds(java_app.MAPPING).detail
    bundle = add_builds(zipped({f"{OTHER}/proguard.map": TEXT, "lib.so": crashy.STRIPPED}))
    assert [build["build_id"] for build in bundle.builds] == [crashy.BUILD_ID]
    assert "Name it UUID.txt" in bundle.skipped[0]["reason"]


def test_the_same_mapping_serves_two_uuids():
    sha256 = hashlib.sha256(TEXT).hexdigest()
    add_builds(TEXT, name=java_app.NAME)
    assert has_upload(sha256, java_app.NAME)
    assert not has_upload(sha256, f"{OTHER}.txt")
    add_builds(TEXT, TEXT, name=f"{OTHER}.txt")
    assert BuildFile.objects.count() == 2
    delete_build(Build.objects.get(build_id=java_app.BUILD_ID))
    assert not has_upload(sha256, java_app.NAME)
    assert real_name(OTHER.hex) == "com.example.Player"


def test_an_id_that_is_taken_is_refused():
    add_builds(TEXT, name=java_app.NAME)
    add_builds(crashy.DYLIB)
    for name in (java_app.NAME, f"{crashy.UUID}.txt"):
        upload = add_builds(TEXT.replace(b"Player", b"Recorder"), name=name)
        assert "A different file is stored under the id" in upload.detail
    assert real_name() == "com.example.Player"


def test_a_lost_index_is_made_again():
    add_builds(TEXT, name=java_app.NAME)
    file = BuildFile.objects.get()
    default_storage.delete(file.index.name)
    index_cache.discard(file.sha256)
    index_cache._images.clear()
    assert real_name() == "com.example.Player"
