import errno
import gzip
import io
import os
import shutil
import uuid
from pathlib import Path
from unittest.mock import Mock

import pytest
from django.core.files.storage import FileSystemStorage, InMemoryStorage, default_storage
from django.utils import timezone

from ingest.tasks import prune
from symbols.base import jobs, storage
from symbols.base.errors import EmptyError, OutageError, TooLargeError
from symbols.binaries import index, local_files
from symbols.builds import index_cache, index_uploads, orphans, store
from symbols.builds.catalog import StoredCatalog
from symbols.builds.delete import delete_build
from symbols.builds.receive import has_upload, receive_build
from symbols.builds.search import search_builds
from symbols.models import Build, BuildFile, BuildUpload, LooseFile
from tests.support import crashy
from tests.support.builds import add_builds, zipped

pytestmark = pytest.mark.django_db(transaction=True)
NAME_KEY = "name:libcrashy.so"
ID_KEY = crashy.BUILD_ID[:32]


class RemoteStorage(InMemoryStorage):
    """Has no local paths, and can go down."""

    is_down = False

    def _open(self, name, mode="rb"):
        self._connect()
        return super()._open(name, mode)

    def _save(self, name, content):
        self._connect()
        return super()._save(name, content)

    def _connect(self):
        if self.is_down:
            raise ConnectionError("no route to the bucket")


@pytest.fixture(autouse=True)
def folder(settings, tmp_path):
    """Give each test an empty storage and cache, and return the storage's folder."""
    backend = "django.core.files.storage.FileSystemStorage"
    default = {"BACKEND": backend, "OPTIONS": {"location": tmp_path / "builds"}}
    settings.STORAGES = settings.STORAGES | {"default": default}
    settings.CRASHBOARD_CACHE = tmp_path / "cache"
    index_cache._images.clear()
    return tmp_path / "builds"


@pytest.fixture
def remote(settings):
    backend = "tests.symbols.builds.test_stored_builds.RemoteStorage"
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": backend}}


def files_in(folder):
    return sorted(path.relative_to(folder).parts[0] for path in folder.rglob("*") if path.is_file())


def top_function():
    return StoredCatalog().image(crashy.BUILD_ID).locate(crashy.PCS[0]).names[0]


def as_on_another_machine(settings):
    index_cache._images.clear()
    shutil.rmtree(settings.CRASHBOARD_CACHE)


def test_an_upload_answers_with_its_builds_and_what_it_skipped(folder):
    apk = zipped({"lib/arm64-v8a/libcrashy.so": crashy.STRIPPED, "classes.dex": b"dex\n035"})
    upload = add_builds(apk, name="app.apk")
    assert upload.status == "processed"
    assert upload.builds == [{"build_id": crashy.BUILD_ID, "name": "libcrashy.so", "arch": "arm64"}]
    assert [entry["name"] for entry in upload.skipped] == ["app.apk/classes.dex"]
    assert files_in(folder) == ["files", "indexes"]
    with BuildFile.objects.get().file.open() as stored:
        assert stored.read() == crashy.STRIPPED.read_bytes()


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("pair", "build_id", "pc"),
    [
        ((crashy.STRIPPED, crashy.DEBUG), crashy.BUILD_ID, 0x44F4),
        ((crashy.DYLIB, crashy.DSYM_FILE), crashy.UUID, 0x4004),
    ],
)
def test_files_of_one_id_combine_in_either_order(pair, build_id, pc, order):
    first, second = pair[::order]
    add_builds(first)
    before = StoredCatalog().image(build_id)
    assert before.has_code != before.has_lines
    add_builds(second)
    image = StoredCatalog().image(build_id)
    assert image.locate(pc).line == 18
    assert len(image.code(pc, 4)) == 4
    build = Build.objects.get()
    assert build.name.startswith("libcrashy.")
    assert (build.has_code, build.has_symbols, build.has_lines) == (True, True, True)


def test_the_same_file_is_stored_once_and_changes_no_revision(folder):
    add_builds(crashy.DYLIB)
    upload = add_builds(
        zipped({"a/libcrashy.dylib": crashy.DYLIB, "b/libcrashy.dylib": crashy.DYLIB})
    )
    assert [build["build_id"] for build in upload.builds] == [crashy.UUID]
    assert files_in(folder) == ["files", "indexes"]
    assert StoredCatalog().revision(crashy.UUID) == 1


def test_revisions_follow_every_change_under_the_id_and_each_name():
    def revisions():
        return [StoredCatalog().revision(key) for key in (ID_KEY, NAME_KEY, "name:x.so")]

    earlier = StoredCatalog()
    assert earlier.revision(ID_KEY) == 0
    add_builds(crashy.STRIPPED, name="x.so")
    assert revisions() == [1, 1, 1]
    add_builds(crashy.DEBUG)
    assert revisions() == [2, 2, 2]
    add_builds(crashy.PATCHED)
    assert revisions() == [2, 3, 2]
    delete_build(Build.objects.get(build_id=crashy.BUILD_ID))
    assert revisions() == [3, 4, 3]
    assert earlier.revision(ID_KEY) == 0


def test_builds_are_found_by_name_and_architecture():
    add_builds(crashy.FAT)
    catalog = StoredCatalog()
    assert set(catalog.build_ids("name:libcrashy.dylib")) == {crashy.UUID, crashy.SIMULATOR_UUID}
    assert catalog.build_ids("name:libcrashy.dylib", "arm64") == [crashy.UUID]
    assert catalog.build_ids(NAME_KEY) == []


def test_a_deleted_build_leaves_nothing_and_can_come_back(folder, settings):
    add_builds(crashy.UNSTRIPPED)
    assert top_function() == crashy.FUNCTIONS[0]
    delete_build(Build.objects.get())
    assert StoredCatalog().image(crashy.BUILD_ID) is None
    assert files_in(folder) == files_in(settings.CRASHBOARD_CACHE) == []
    add_builds(crashy.UNSTRIPPED)
    assert top_function() == crashy.FUNCTIONS[0]


def test_search():
    add_builds(crashy.STRIPPED, name="libEngine.so", app_version="3.1-beta")
    add_builds(crashy.FAT)

    def found(query):
        return {build.build_id for build in search_builds(query)}

    assert len(found("")) == len(found("CRASHY")) == 3
    assert found("engine") == found("3.1") == found(crashy.BUILD_ID[:6]) == {crashy.BUILD_ID}
    assert found("4C4C444B-5555") == found("dylib arm64") == {crashy.UUID}
    assert found("name") == found("(%\0") == found('"') == found("[") == set()


def test_search_takes_ids_and_names_as_tools_print_them():
    add_builds(crashy.STRIPPED, app_version="feature/ink")
    add_builds(crashy.DSYM_FILE)
    add_builds(crashy.PATCHED_DYLIB, name="My Ink")
    dashed = str(uuid.UUID(crashy.UUID)).upper()
    installed = f"/var/containers/Bundle/Application/{uuid.UUID(int=7)}/My Ink.app"
    dylibs = {crashy.UUID, crashy.PATCHED_UUID}
    expected = {
        f"<{crashy.UUID}>": {crashy.UUID},
        f"<{dashed}>": {crashy.UUID},
        f"{{{dashed[:13]}}},": {crashy.UUID},
        f"UUID: {dashed} (arm64) Old.dSYM/Contents/Resources/DWARF/Old": {crashy.UUID},
        f"0x104a3c000 - 0x104a3ffff Old arm64 <{crashy.UUID}> {installed}/Old": {crashy.UUID},
        f"(BuildId: {crashy.BUILD_ID})": {crashy.BUILD_ID},
        f"<{uuid.UUID(int=7)}>": set(),
        "libcrashy.dylib.dSYM": dylibs,
        "dSYMs/libcrashy.dylib.DSYM/Contents/Resources/DWARF/": dylibs,
        "libcrashy.dylib.dSYM.zip (arm64)": dylibs,
        "Ink.framework": {crashy.PATCHED_UUID},
        "'My Ink.app.dSYM'": {crashy.PATCHED_UUID},
        "Frameworks/Ink.framework.dSYM/": {crashy.PATCHED_UUID},
        f"{installed}/My Ink": {crashy.PATCHED_UUID},
        "libcrashy.so.debug": {crashy.BUILD_ID},
        "libcrashy.sym.so": {crashy.BUILD_ID},
        "C:\\Build Output\\arm64-v8a\\libcrashy.so": {crashy.BUILD_ID},
        "/data/app/base.apk!libcrashy.so": {crashy.BUILD_ID},
        "feature/ink 4786": {crashy.BUILD_ID},
        "libother.dylib.dSYM": set(),
        ".dSYM": set(),
        "<>": set(),
        "/": set(),
    }
    found = {query: {build.build_id for build in search_builds(query)} for query in expected}
    assert found == expected


def test_a_version_is_spelt_one_way_and_dates_from_its_first_upload():
    first = add_builds(crashy.STRIPPED, app_version="v2.1")
    add_builds(crashy.UNSTRIPPED, app_version="2.1")
    later = add_builds(crashy.STRIPPED, app_version="2.2 (7)")
    assert list(Build.objects.get().versions.values_list("version", "release", "since")) == [
        ("2.1", "2.1", first.created_at),
        ("2.2 (7)", "2.2", later.created_at),
    ]
    assert search_builds("V2.1").count() == 1


def test_a_client_can_tell_what_it_need_not_send(tmp_path):
    archive = tmp_path / "App.ipa"
    archive.write_bytes(zipped({"Payload/App.app/App": crashy.FAT}))
    assert not has_upload(local_files.sha256(archive))
    add_builds(archive)
    assert local_files.stored_files(archive, archive.name) == {
        (file.sha256, None) for file in BuildFile.objects.all()
    }
    assert has_upload(local_files.sha256(archive))
    delete_build(Build.objects.get(arch="x86_64"))
    assert not has_upload(local_files.sha256(archive))


def test_an_empty_or_oversized_upload_is_refused_and_leaves_nothing(settings, folder):
    settings.CRASHBOARD_MAX_BUILD_BYTES = 10
    with pytest.raises(EmptyError, match="empty"):
        receive_build([], "a.so")
    with pytest.raises(TooLargeError, match=r"CRASHBOARD_MAX_BUILD_BYTES \(10\)"):
        receive_build(iter(lambda: b"endless", None), "a.so")
    assert not BuildUpload.objects.exists()
    assert files_in(folder) == files_in(settings.CRASHBOARD_CACHE) == []


@pytest.mark.parametrize(
    ("data", "detail"),
    [
        (b"Dear team,", "Not an ELF or Mach-O binary"),
        (zipped({"notes.txt": b"hello"}), "holds no ELF or Mach-O binary"),
        (zipped({"a.txt": b"a", "libcrashy.a": b"!<arch>\n"}), "libcrashy.a: A static library"),
        (crashy.UNSTRIPPED.read_bytes()[:3000], "truncated"),
        (zipped({"a.so": crashy.STRIPPED, "../b.so": crashy.OTHER}), "leaves its folder: ../b.so"),
        (zipped({"a.so": crashy.STRIPPED, "zeros": bytes(200_000)}), "MAX_UNPACKED_BYTES"),
    ],
    ids=["text", "no binary", "static", "truncated", "escaping", "expanding"],
)
def test_an_upload_with_nothing_usable_is_rejected_with_the_cause(settings, folder, data, detail):
    settings.CRASHBOARD_MAX_UNPACKED_BYTES = 100_000
    upload = add_builds(data)
    assert upload.status == "rejected"
    assert detail in upload.detail
    assert files_in(folder) == []


def test_a_damaged_binary_is_listed_first_and_spoils_no_other():
    resources = {f"res/{number}.png": b"\x89PNG" for number in range(1000)}
    binaries = {"cut.so": crashy.OTHER.read_bytes()[:-9], "libcrashy.so": crashy.STRIPPED}
    upload = add_builds(zipped(resources | binaries))
    assert [build["build_id"] for build in upload.builds] == [crashy.BUILD_ID]
    assert upload.skipped[0]["name"] == "cut.so"
    assert upload.skipped[-1]["name"] == "801 more"


def test_files_reach_the_disk_before_their_row(monkeypatch, folder):
    rows_by_inode = {}

    def fsync(descriptor):
        rows_by_inode[os.fstat(descriptor).st_ino] = BuildFile.objects.count()

    monkeypatch.setattr(os, "fsync", fsync)
    add_builds(crashy.STRIPPED)
    stored = Path(BuildFile.objects.get().file.path)
    assert [rows_by_inode[path.stat().st_ino] for path in (stored, stored.parent, folder)] == [
        0
    ] * 3


@pytest.mark.usefixtures("remote")
def test_another_machine_fetches_the_index_and_parses_nothing(settings, monkeypatch):
    add_builds(crashy.UNSTRIPPED)
    as_on_another_machine(settings)
    monkeypatch.delattr(index_cache, "Indexer")
    assert top_function() == crashy.FUNCTIONS[0]


@pytest.mark.parametrize("fault", ["absent", "old version", "cut short"])
def test_an_unusable_index_is_made_again_from_the_binary(settings, folder, fault):
    add_builds(crashy.UNSTRIPPED)
    (cached,) = (settings.CRASHBOARD_CACHE / "indexes").iterdir()
    stored = Path(BuildFile.objects.get().index.path)
    good = cached.read_bytes()
    if fault == "absent":
        cached.unlink()
        stored.unlink()
    else:
        old = index.PREAMBLE.pack(index.MAGIC, index.OLDEST_READABLE - 1, 0)[:12] + good[12:]
        cached.write_bytes(old if fault == "old version" else good[:-8])
        stored.write_bytes(gzip.compress(cached.read_bytes()))
    assert top_function() == crashy.FUNCTIONS[0]
    assert gzip.decompress(Path(BuildFile.objects.get().index.path).read_bytes()) == good
    assert files_in(folder) == ["files", "indexes"]


def test_a_build_lost_from_the_storage_is_mended_by_uploading_it_again(settings, folder):
    add_builds(crashy.UNSTRIPPED)
    shutil.rmtree(folder)
    as_on_another_machine(settings)
    assert StoredCatalog().image(crashy.BUILD_ID) is None
    add_builds(crashy.UNSTRIPPED)
    assert top_function() == crashy.FUNCTIONS[0]
    assert StoredCatalog().revision(ID_KEY) == 2


@pytest.mark.usefixtures("remote")
def test_a_storage_outage_delays_work_and_costs_no_attempt(settings):
    add_builds(crashy.UNSTRIPPED)
    upload = receive_build([crashy.OTHER.read_bytes()], "libcrashy.so")
    as_on_another_machine(settings)
    default_storage.is_down = True
    with pytest.raises(OutageError, match="no route"):
        StoredCatalog().image(crashy.BUILD_ID)
    with pytest.raises(OutageError):
        receive_build([b"x"], "x")
    index_uploads.index_pending()
    upload.refresh_from_db()
    assert (upload.status, upload.attempts) == ("pending", 0)

    default_storage.is_down = False
    BuildUpload.objects.filter(pk=upload.pk).update(due_at=timezone.now())
    assert index_uploads.index_pending() == 1
    assert Build.objects.count() == 2


def test_a_full_disk_leaves_no_half_written_file(monkeypatch, folder):
    save = FileSystemStorage._save

    def fill_up(*arguments):
        save(*arguments)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(FileSystemStorage, "_save", fill_up)
    with pytest.raises(OutageError, match="No space"):
        receive_build([b"binary"], "a.so")
    assert files_in(folder) == []


class Killed(BaseException):
    """Like `kill -9`, it runs no handler of errors."""


def kill(*arguments, **options):
    raise Killed


def sweep_a_day_later():
    LooseFile.objects.update(noted_at=timezone.now() - orphans.GRACE_PERIOD)
    prune.run()


@pytest.mark.parametrize(
    ("owner", "step"),
    [(BuildUpload, "save"), (store, "_register"), (storage, "delete")],
    ids=["receiving", "indexing", "cleaning up"],
)
def test_files_that_a_kill_left_without_a_row_are_swept(folder, monkeypatch, owner, step):
    with monkeypatch.context() as patch:
        patch.setattr(owner, step, kill)
        with pytest.raises(Killed):
            add_builds(crashy.UNSTRIPPED)
    jobs.requeue(BuildUpload.objects.filter(status="pending"))
    add_builds(crashy.UNSTRIPPED)
    prune.run()
    assert len(files_in(folder)) > 2

    sweep_a_day_later()

    file = BuildFile.objects.get()
    assert files_in(folder) == ["files", "indexes"]
    assert all(storage.exists(name) for name in (file.file.name, file.index.name))
    assert not LooseFile.objects.exists()


def test_a_sweep_spares_waiting_uploads_and_files_that_it_knows_nothing_of(folder):
    receive_build([b"waiting"], "app.apk")
    default_storage.save("files/ab/of-a-later-database", io.BytesIO(b"build"))
    sweep_a_day_later()
    assert files_in(folder) == ["files", "uploads"]


def test_a_build_that_was_deleted_during_an_outage_goes_afterwards(folder, monkeypatch):
    add_builds(crashy.UNSTRIPPED)
    sweep_a_day_later()
    with monkeypatch.context() as patch:
        patch.setattr(FileSystemStorage, "delete", Mock(side_effect=ConnectionError))
        delete_build(Build.objects.get())
        sweep_a_day_later()
    assert files_in(folder) == ["files", "indexes"]
    sweep_a_day_later()
    assert files_in(folder) == []
