"""One index that cannot be fetched holds up only the rows that need it."""

import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from ingest import pipeline
from ingest.models import Trace, Upload
from ingest.traces.refresh import refresh_pending
from ingest.uploads.receive import receive_upload
from symbols.base.jobs import WAITING, requeue
from symbols.builds import index_cache, outages
from symbols.models import BuildFile
from tests.support import crashy
from tests.support.crashes import add_build, assert_counts_agree, crash, tombstone


@pytest.fixture
def break_index(project, settings, tmp_path):
    """Make the stored index unreadable, and return a function that mends it."""
    settings.CRASHBOARD_CACHE = tmp_path / "cache"
    add_build(crashy.UNSTRIPPED)
    path = Path(default_storage.path(BuildFile.objects.get().index.name))

    def mend():
        path.rmdir()
        (tmp_path / "index").rename(path)
        outages._outages.clear()

    def do_break():
        shutil.rmtree(settings.CRASHBOARD_CACHE)
        index_cache._images.clear()
        path.rename(tmp_path / "index")
        path.mkdir()
        return mend

    return do_break


def try_again_now():
    Upload.objects.filter(status="pending").update(due_at=timezone.now())
    pipeline.process_pending()


def test_only_the_upload_that_needs_the_index_waits(project, break_index):
    mend = break_index()
    texts = [tombstone("before"), crashy.tombstone() + tombstone("beside"), tombstone("after")]
    for text in texts:
        receive_upload(project, [text.encode()])
    for _ in range(5):  # More often than a failing job is tried.
        try_again_now()

    waiting = Upload.objects.get(status="pending")
    assert (waiting.detail, waiting.attempts) == (WAITING, 0)
    assert {issue.title for issue in project.issues.all()} == {"before", "after"}

    mend()
    try_again_now()
    assert waiting.crashes.get(position=0).report.frames[0].function == crashy.FUNCTIONS[0]
    assert project.crashes.count() == 4
    assert_counts_agree(project)


def test_only_the_stack_that_needs_the_index_waits(project, break_index):
    needy = crash(project, crashy.tombstone()).trace
    crash(project, tombstone("decode"))
    break_index()
    requeue(Trace.objects.all())
    refresh_pending()
    assert list(Trace.objects.filter(status="pending")) == [needy]


def test_health_counts_a_deferred_upload_from_its_arrival(project, break_index, client):
    mend = break_index()
    receive_upload(project, [crashy.tombstone().encode()])
    arrival = timezone.now() - timedelta(minutes=16)
    Upload.objects.update(due_at=arrival, queued_at=arrival)
    pipeline.process_pending()
    try_again_now()

    health = client.get("/healthz").json()
    assert (health["jobs"], health["oldest_pending_seconds"] >= 16 * 60) == ("stalled", True)

    mend()
    try_again_now()
    assert client.get("/healthz").json()["oldest_pending_seconds"] == 0
