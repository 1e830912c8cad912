"""Unwind data, for new builds and for those that an earlier release indexed."""

import gzip
import shutil
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from ingest.crash import Trust
from ingest.models import Crash
from symbols.base import jobs, storage
from symbols.base.errors import OutageError
from symbols.binaries.indexer.process import Indexer
from symbols.builds import index_cache, index_folder, reindex
from symbols.builds.catalog import StoredCatalog
from symbols.builds.delete import delete_build
from symbols.models import Build, BuildFile, Reindexing
from tests.releases.stored import FOLDER
from tests.support import crashy
from tests.support.builds import add_builds
from tests.support.crashes import crash, settle
from tests.support.minidumps import SEGV_STACK, true_dump

pytestmark = pytest.mark.django_db(transaction=True)
#: That of crashy.STRIPPED.
OLD_INDEX = FOLDER / "0.1.0/builds/indexes/78/78021beaac4048f29b3e318c42b0eae5"


@pytest.fixture(autouse=True)
def cache(settings, tmp_path):
    settings.CRASHBOARD_CACHE = tmp_path / "cache"
    index_cache._images.clear()
    yield
    index_cache._images.clear()


@pytest.fixture
def old_file(tmp_path):
    """Store a build as 0.1.0 did and as the migration leaves it, and return its stripped file."""
    add_builds(crashy.STRIPPED, crashy.DEBUG)
    file = BuildFile.objects.get(has_code=True)
    file.index = default_storage.save("indexes/old", ContentFile(OLD_INDEX.read_bytes()))
    file.has_unwind_data, file.index_version = False, 1
    file.save()
    index_cache.discard(file.sha256)
    Reindexing.objects.bulk_create(Reindexing(file=each) for each in BuildFile.objects.all())
    return file


def state():
    catalog = StoredCatalog()
    rules = catalog.image(crashy.BUILD_ID).unwind_rules(crashy.PCS[1])
    return catalog.revision(crashy.BUILD_ID[:32]), bool(rules), Build.objects.get().has_unwind_data


@pytest.mark.parametrize("unwinder", [crashy.STRIPPED, crashy.SYMBOL_FILE])
@pytest.mark.parametrize("comes_first", [True, False])
def test_unwind_data_comes_from_whichever_file_has_it(unwinder, comes_first):
    first, second = (unwinder, crashy.DEBUG) if comes_first else (crashy.DEBUG, unwinder)
    add_builds(first)
    assert state() == (1, comes_first, comes_first)
    add_builds(second)
    assert state() == (2, True, True)


def test_an_old_file_gains_it_and_its_debug_file_is_left_alone(old_file):
    debug_index = BuildFile.objects.get(has_lines=True).index
    assert state() == (2, False, False)
    assert reindex.reindex_pending() == 2
    assert state() == (3, True, True)
    assert not Reindexing.objects.exists()
    assert not default_storage.exists(old_file.index.name)
    assert BuildFile.objects.get(has_lines=True).index == debug_index


def test_another_machine_drops_the_old_index_that_it_cached(old_file, tmp_path):
    reindex.reindex_pending()
    with gzip.open(OLD_INDEX) as packed, (tmp_path / "old").open("wb") as index:
        shutil.copyfileobj(packed, index)
    index_folder.add(tmp_path / "old", old_file.sha256)
    assert state() == (3, True, True)


def test_a_lost_binary_keeps_its_old_index(old_file):
    default_storage.delete(old_file.file.name)
    reindex.reindex_pending()
    assert Reindexing.objects.get().status == "failed"
    assert state() == (2, False, False)
    add_builds(crashy.STRIPPED)
    assert state() == (3, True, True)


def test_an_outage_only_delays_it(old_file, monkeypatch):
    def fail(name, target):
        raise OutageError

    with monkeypatch.context() as patch:
        patch.setattr(storage, "fetch", fail)
        reindex.reindex_pending()
    assert set(Reindexing.objects.values_list("status", "attempts")) == {("pending", 0)}
    jobs.requeue(Reindexing.objects.all())
    reindex.reindex_pending()
    assert state() == (3, True, True)


def test_a_build_that_is_deleted_meanwhile_leaves_no_index(old_file, monkeypatch):
    publish, published = index_cache.publish, []

    def publish_and_delete(index, sha256):
        published.append(publish(index, sha256))
        delete_build(Build.objects.get())
        return published[0]

    monkeypatch.setattr(index_cache, "publish", publish_and_delete)
    reindex.reindex_pending()
    assert not default_storage.exists(published[0])


def test_a_long_backlog_is_no_ill_health(old_file, client):
    Reindexing.objects.update(due_at=timezone.now() - timedelta(days=1))
    assert client.get("/healthz").json()["jobs"] == "ok"


def test_a_dump_is_walked_again_once_its_build_has_unwind_data(project, monkeypatch):
    crashed = true_dump()
    with monkeypatch.context() as patch:
        patch.setattr(Indexer, "_write_unwind_table", lambda _, path, target: target.touch())
        add_builds(*crashed.builds.own)
    BuildFile.objects.update(index_version=1)
    assert Trust.CFI not in {frame.trust for frame in crash(project, crashed.data).report.frames}

    Reindexing.objects.bulk_create(Reindexing(file=each) for each in BuildFile.objects.all())
    reindex.reindex_pending()
    settle()
    frames = Crash.objects.get().report.frames[: len(SEGV_STACK)]
    assert [frame.function for frame in frames] == SEGV_STACK
    assert {frame.trust for frame in frames[1:]} == {Trust.CFI}
