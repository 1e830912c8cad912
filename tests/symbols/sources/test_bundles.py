"""Source bundles come in among builds, and their files stay with their build."""

import struct
import zipfile

import pytest
from django.db.models import F

from ingest import tasks
from symbols.builds.delete import delete_build
from symbols.builds.search import search_builds
from symbols.models import Build, BuildUpload, SourceFile, SourceSet, SourceText
from symbols.sources import delete, store
from symbols.sources.store import store_sources
from tests.support import crashy
from tests.support.builds import add_builds, image_of, zipped
from tests.support.chunk_uploads import source_bundle
from tests.support.stored_sources import read_source

pytestmark = pytest.mark.django_db

PATH = "/src/crashy.cpp"
BUNDLE = source_bundle(crashy.BUILD_ID, {PATH: b"int a;\n"})
HEADER = BUNDLE[:8]


def counts():
    return [model.objects.count() for model in (SourceSet, SourceFile, SourceText)]


def sweep_much_later():
    SourceSet.objects.update(updated_at=F("updated_at") - delete.WAITING_TIME)
    tasks.prune.run()


@pytest.mark.parametrize("order", [1, -1], ids=["build first", "sources first"])
def test_sources_are_kept_and_deleted_with_their_build(order):
    for content in [crashy.DEBUG, BUNDLE][::order]:
        assert add_builds(content).status == "processed"
        tasks.prune.run()
    sweep_much_later()
    assert read_source(crashy.BUILD_ID, PATH) == "int a;\n"

    delete_build(Build.objects.get())

    assert counts() == [0, 0, 0]


def test_sources_whose_build_never_comes_are_swept():
    add_builds(crashy.OTHER, BUNDLE)
    sweep_much_later()
    assert counts() == [0, 0, 0]


def test_sources_stay_while_their_build_is_stored_under_its_other_id():
    add_builds(crashy.DEBUG, crashy.symbol_file(without=b"INFO CODE_ID"), crashy.OTHER, BUNDLE)
    expected = {crashy.BUILD_ID: True, crashy.BUILD_ID[:32]: True, crashy.OTHER_ID: False}
    for builds in (search_builds(""), Build.objects.all()):
        assert {build.build_id: build.has_sources for build in builds} == expected

    delete_build(Build.objects.get(build_id=crashy.BUILD_ID))
    assert counts() == [1, 1, 1]
    delete_build(Build.objects.get(build_id=crashy.BUILD_ID[:32]))
    assert counts() == [0, 0, 0]


def test_a_text_is_stored_once_and_for_as_long_as_a_build_has_it(monkeypatch):
    monkeypatch.setattr(store, "BATCH_FILES", 2)
    monkeypatch.setattr(delete, "BATCH_FILES", 2)
    store_sources(crashy.BUILD_ID, [("a.c", "shared"), ("b.c", "old"), ("c.c", "own")])
    store_sources(crashy.UUID, [("a.c", "shared")])
    store_sources(crashy.BUILD_ID, [("b.c", "new")])
    assert counts() == [2, 4, 3]
    assert [read_source(crashy.BUILD_ID, path) for path in ("b.c", "c.c")] == ["new", "own"]

    delete.delete_sources(SourceSet.objects.of_build(crashy.BUILD_ID))

    assert counts() == [1, 1, 1]
    assert read_source(crashy.UUID, "a.c") == "shared"


def test_a_bundle_may_come_in_an_archive_with_its_build(tmp_path):
    (tmp_path / "all.zip").write_bytes(zipped({"lib.so": crashy.DEBUG, "lib.src.zip": BUNDLE}))
    upload = add_builds(tmp_path / "all.zip")
    assert (len(upload.builds), upload.sources[0]["files"], upload.skipped) == (1, 1, [])
    assert image_of(tmp_path / "all.zip").has_lines


def test_text_is_read_however_it_was_saved():
    text = "// Größe\f\r\nint größe = 1; // café\r\n"
    encodings = ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "latin-1")
    add_builds(source_bundle(crashy.BUILD_ID, {f"/{e}": text.encode(e) for e in encodings}))
    for encoding in encodings:
        assert read_source(crashy.BUILD_ID, f"/{encoding}") == text


def test_a_file_that_cannot_be_kept_is_skipped_by_its_cause(settings):
    settings.CRASHBOARD_MAX_SOURCE_FILE_BYTES = 10_000
    files = {"/large": b" " * 10**7, "/binary": crashy.DEBUG.read_bytes()[:999], "/a" * 1001: b""}
    upload = add_builds(source_bundle(crashy.BUILD_ID, files | {"/../../a.h": b"int a;"}))
    assert [entry["reason"] for entry in upload.skipped] == [
        "It has more bytes than CRASHBOARD_MAX_SOURCE_FILE_BYTES (10,000).",
        "It is not text.",
        "Its path has more than 2,000 bytes.",
    ]
    assert read_source(crashy.BUILD_ID, "/../../a.h") == "int a;"
    assert counts() == [1, 1, 1]


def understating_a_size():
    bundle = source_bundle(crashy.BUILD_ID, {"/a.c": b"int a;", PATH: b" " * 10**6})
    return bundle.replace(struct.pack("<I", 10**6), struct.pack("<I", 10))


def with_files(count, size):
    return source_bundle(crashy.BUILD_ID, {f"/{n}": b" " * size for n in range(count)})


BAD_BUNDLES = {
    "truncated or damaged (File is not a zip": BUNDLE[:-30],
    "manifest.json": HEADER + zipped({"a.c": b""}),
    "manifest is no JSON": HEADER + zipped({"manifest.json": b"{"}),
    "lists no files": HEADER + zipped({"manifest.json": b"[]"}),
    "not compressed with deflate": HEADER + zipped({"manifest.json": b"{}"}, zipfile.ZIP_BZIP2),
    "CRASHBOARD_MAX_SOURCE_FILE_BYTES (1,000)": HEADER + zipped({"manifest.json": b" " * 2000}),
    "CRASHBOARD_MAX_SOURCE_BUNDLE_BYTES (2,000)": with_files(3, 900),
    "CRASHBOARD_MAX_ARCHIVE_MEMBERS (3)": with_files(4, 1),
    "no usable file. /0: It has more bytes": with_files(1, 1001),
    "Bad CRC": understating_a_size(),
    "only the sources of native builds": source_bundle("../x", {PATH: b""}),
}


def test_a_bad_bundle_is_refused_whole_by_its_cause(settings):
    settings.CRASHBOARD_MAX_SOURCE_FILE_BYTES = 1000
    settings.CRASHBOARD_MAX_SOURCE_BUNDLE_BYTES = 2000
    settings.CRASHBOARD_MAX_ARCHIVE_MEMBERS = 3
    add_builds(*BAD_BUNDLES.values())
    uploads = BuildUpload.objects.order_by("created_at")
    for cause, upload in zip(BAD_BUNDLES, uploads, strict=True):
        assert upload.status == "rejected"
        assert cause in upload.detail
    assert counts() == [0, 0, 0]
