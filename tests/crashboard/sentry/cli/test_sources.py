"""Source bundles stay with their build."""

import io
import zipfile

import pytest
from django.db.models import F

from crashboard.backups.manifest import file_member
from crashboard.backups.save import save_backup
from crashboard.sentry.cli import sources, tasks
from crashboard.sentry.cli.models import Chunk, SourceBundle
from crashboard.sentry.cli.sources import read_source
from symbols.builds.delete import delete_build
from symbols.models import Build
from tests.support import crashy
from tests.support.builds import add_builds, zipped
from tests.support.chunk_uploads import announce, source_bundle, upload

PATH = "/src/crashy.cpp"
BUNDLE = source_bundle(crashy.BUILD_ID, {PATH: b"int a;\n"})


def sweep_much_later():
    SourceBundle.objects.update(created_at=F("created_at") - sources.WAITING_TIME)
    tasks.sweep.run()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("order", [1, -1], ids=["build first", "sources first"])
def test_sources_are_kept_and_deleted_with_their_build(builder, stored_names, order):
    for content in [crashy.DEBUG.read_bytes(), BUNDLE][::order]:
        assert upload(builder, content)["state"] == "ok"
        tasks.sweep.run()
    sweep_much_later()
    assert read_source(crashy.BUILD_ID, PATH) == "int a;\n"
    assert read_source(crashy.BUILD_ID, "/src/other.cpp") is None
    assert read_source(crashy.OTHER_ID, PATH) is None

    delete_build(Build.objects.get())

    assert read_source(crashy.BUILD_ID, PATH) is None
    assert stored_names("sources") == []
    Chunk.objects.all().delete()
    assert announce(builder, BUNDLE)["state"] == "not_found"


@pytest.mark.django_db(transaction=True)
def test_sources_whose_build_never_comes_are_swept(builder, stored_names):
    add_builds(crashy.OTHER)
    upload(builder, BUNDLE)
    sweep_much_later()
    assert (SourceBundle.objects.count(), stored_names("sources")) == (0, [])


@pytest.mark.django_db(transaction=True)
def test_sources_are_backed_up(builder, admin):
    upload(builder, BUNDLE)
    backup = io.BytesIO()
    assert save_backup(backup) == set()
    with zipfile.ZipFile(backup) as saved:
        assert saved.read(file_member(SourceBundle.objects.get().file.name)) == BUNDLE


def test_a_later_bundle_with_fewer_files_takes_none_away(builder):
    upload(builder, BUNDLE)
    upload(builder, source_bundle(crashy.BUILD_ID, {"/usr/include/math.h": b"int b;"}))
    assert read_source(crashy.BUILD_ID, PATH) == "int a;\n"
    assert read_source(crashy.BUILD_ID, "/usr/include/math.h") == "int b;"


def test_text_is_read_whatever_its_bytes(builder):
    upload(builder, source_bundle(crashy.BUILD_ID, {PATH: b"\xef\xbb\xbf// caf\xe9\0\r\n"}))
    assert read_source(crashy.BUILD_ID, PATH) == "// caf\N{REPLACEMENT CHARACTER}\r\n"


def test_a_file_over_the_limit_is_not_read(builder, settings):
    settings.CRASHBOARD_MAX_SOURCE_FILE_BYTES = 1000
    upload(builder, source_bundle(crashy.BUILD_ID, {PATH: bytes(10**7), "/src/a.h": b"int a;"}))
    assert read_source(crashy.BUILD_ID, PATH) is None
    assert read_source(crashy.BUILD_ID, "/src/a.h") == "int a;"


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (BUNDLE[8:-30], "truncated or damaged"),
        (zipped({"a.c": b""}), "manifest.json"),
        (zipped({"manifest.json": b"{"}), "manifest is no JSON"),
        (zipped({"manifest.json": b"[]"}), "lists no files"),
        (zipped({"manifest.json": b"{}"}, zipfile.ZIP_BZIP2), "not compressed with deflate"),
        (zipped({"manifest.json": b" " * 2000}), "CRASHBOARD_MAX_SOURCE_FILE_BYTES (1,000)"),
    ],
    ids=["cut", "no manifest", "no JSON", "no files", "bzip2", "large"],
)
def test_a_bad_bundle_is_refused_by_its_cause(builder, settings, archive, cause):
    settings.CRASHBOARD_MAX_SOURCE_FILE_BYTES = 1000
    answer = upload(builder, BUNDLE[:8] + archive)
    assert answer["state"] == "error"
    assert cause in answer["detail"]
