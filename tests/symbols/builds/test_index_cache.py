"""The cap on the indexes that a machine keeps, and what it does while it cannot get one."""

import errno
import multiprocessing
from pathlib import Path

import pytest
from django.core.files.storage import FileSystemStorage

from symbols.base.errors import OutageError
from symbols.builds import index_cache, index_folder, outages
from symbols.builds.catalog import StoredCatalog
from symbols.models import BuildFile
from tests.support import crashy
from tests.support.builds import add_builds

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def cache(settings, tmp_path):
    backend = "django.core.files.storage.FileSystemStorage"
    default = {"BACKEND": backend, "OPTIONS": {"location": tmp_path / "builds"}}
    settings.STORAGES = settings.STORAGES | {"default": default}
    settings.CRASHBOARD_CACHE = tmp_path / "cache"
    index_cache._images.clear()
    return tmp_path / "cache" / "indexes"


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(outages, "monotonic", clock)
    monkeypatch.setattr(index_cache, "monotonic", clock)
    return clock


def image(build_id=crashy.BUILD_ID):
    return StoredCatalog().image(build_id)


def top_function(opened):
    return opened.locate(crashy.PCS[0]).names[0]


def file_of(build_id=crashy.BUILD_ID):
    return BuildFile.objects.get(build__build_id=build_id)


def cached_builds(cache):
    files = BuildFile.objects.filter(sha256__in=[path.name for path in cache.iterdir()])
    return {file.build.build_id for file in files}


def bytes_in(cache):
    return sum(path.stat().st_size for path in cache.iterdir())


def empty(cache):
    index_cache._images.clear()
    for path in cache.iterdir():
        path.unlink()


@pytest.mark.parametrize("is_open", [True, False])
def test_the_least_recently_used_index_goes_and_comes_back(settings, cache, monkeypatch, is_open):
    add_builds(crashy.UNSTRIPPED, crashy.OTHER, crashy.PATCHED)
    settings.CRASHBOARD_MAX_INDEX_CACHE_BYTES = bytes_in(cache) - 1
    empty(cache)
    monkeypatch.delattr(index_cache, "Indexer")
    image(crashy.OTHER_ID)
    evicted = image(crashy.BUILD_ID)
    if not is_open:
        index_cache._images.clear()
    image(crashy.OTHER_ID)
    image(crashy.PATCHED_ID)
    assert cached_builds(cache) == {crashy.OTHER_ID, crashy.PATCHED_ID}
    assert top_function(evicted) == crashy.FUNCTIONS[0]

    index_cache._images.clear()
    assert top_function(image()) == crashy.FUNCTIONS[0]
    assert cached_builds(cache) == {crashy.PATCHED_ID, crashy.BUILD_ID}


def test_an_index_larger_than_the_cap_works_and_evicts_no_other(settings, cache):
    add_builds(crashy.OTHER)
    empty(cache)
    (cache / "small").write_bytes(b"index")
    settings.CRASHBOARD_MAX_INDEX_CACHE_BYTES = 100
    assert add_builds(crashy.UNSTRIPPED).status == "processed"
    assert top_function(image()) == crashy.FUNCTIONS[0]
    assert [path.name for path in cache.iterdir()] == ["small"]


def test_an_idle_image_is_closed_so_that_its_room_is_freed(clock):
    add_builds(crashy.UNSTRIPPED, crashy.OTHER)
    first = image()
    assert image() is first
    clock.now += index_cache.MAX_IDLE_SECONDS + 1
    image(crashy.OTHER_ID)
    assert image() is not first


def add_and_read(data, draft):
    for number in range(60):
        draft.write_bytes(data)
        index_folder.add(draft, str(number % 7))
        if index := index_folder.find(str(number * 3 % 7)):
            assert index.identity.build_id == crashy.BUILD_ID


def test_processes_share_the_cache(settings, cache, tmp_path):
    add_builds(crashy.UNSTRIPPED)
    data = (cache / file_of().sha256).read_bytes()
    settings.CRASHBOARD_MAX_INDEX_CACHE_BYTES = 3 * len(data)
    fork = multiprocessing.get_context("fork")
    processes = [fork.Process(target=add_and_read, args=(data, tmp_path / name)) for name in "abc"]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0, 0, 0]
    assert 0 < bytes_in(cache) <= 3 * len(data)


@pytest.mark.parametrize(("seconds", "pause"), [(0.01, 0.1), (3, 30), (60, 300)])
def test_an_outage_is_remembered_for_its_file_by_how_long_it_took(
    cache, clock, monkeypatch, seconds, pause
):
    add_builds(crashy.UNSTRIPPED, crashy.OTHER)
    empty(cache)
    hanging, tries, open_file = {file_of().index.name}, [], FileSystemStorage._open

    def hang(storage, name, mode):
        if name in hanging:
            tries.append(name)
            clock.now += seconds
            raise TimeoutError("timed out")
        return open_file(storage, name, mode)

    monkeypatch.setattr(FileSystemStorage, "_open", hang)
    for wait in (0, pause * 0.5, pause * 0.49):
        clock.now += wait
        with pytest.raises(OutageError, match="timed out"):
            image()
    assert len(tries) == 1
    assert image(crashy.OTHER_ID)

    hanging.clear()
    clock.now += pause * 0.02
    assert top_function(image()) == crashy.FUNCTIONS[0]


def test_a_stored_index_that_may_not_be_read_is_an_outage(cache, monkeypatch):
    add_builds(crashy.UNSTRIPPED)
    empty(cache)

    def refuse(storage, name, mode):  # No file mode would stop a test that runs as root.
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(FileSystemStorage, "_open", refuse)
    with pytest.raises(OutageError, match="Permission denied"):
        image()


def test_a_cached_index_that_cannot_be_read_is_fetched_again(cache):
    add_builds(crashy.UNSTRIPPED)
    empty(cache)
    loop = cache / file_of().sha256
    loop.symlink_to(loop)
    assert top_function(image()) == crashy.FUNCTIONS[0]
    assert not loop.is_symlink()


@pytest.mark.parametrize("folder", ["indexes", "scratch"])
def test_a_cache_that_cannot_be_written_is_an_outage(cache, folder):
    add_builds(crashy.UNSTRIPPED)
    empty(cache)
    Path(cache.parent, folder).rmdir()
    Path(cache.parent, folder).write_text("in the way")
    with pytest.raises(OutageError, match="index cache is unavailable"):
        image()
