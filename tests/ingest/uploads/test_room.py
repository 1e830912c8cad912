"""What uploads take of SQLite's pages."""

import random

import pytest
from django.db import connection

from ingest.models import Upload
from ingest.uploads.receive import receive_upload
from symbols.base import jobs


def pages_in_use():
    query = "SELECT page_count - freelist_count FROM pragma_page_count, pragma_freelist_count"
    return connection.cursor().execute(query).fetchone()[0]


@pytest.mark.sqlite_only
def test_working_off_a_backlog_splits_no_pages(project):
    chance = random.Random(1)
    for _ in range(200):
        receive_upload(project, [chance.randbytes(400)])
    before = pages_in_use()

    def finish(lease):
        jobs.finish(lease.rows(), Upload.Status.PROCESSED)

    assert jobs.drain(Upload.objects.all(), finish, batch_size=100) == 200
    assert pages_in_use() <= before
