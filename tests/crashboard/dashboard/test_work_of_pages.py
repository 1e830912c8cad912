"""What the database does for the main pages does not grow as a crash recurs."""

import pytest
from django.db import connection

from ingest import pipeline
from ingest.uploads.receive import receive_upload
from tests.support.crashes import tombstone

pytestmark = pytest.mark.sqlite_only  # which can count its instructions
MORE = 200


def recur(project, times):
    for _ in range(times):
        receive_upload(project, [tombstone("decode", "play", at="").encode()])
    pipeline.process_pending()


def instructions(client, path):
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 1)
    try:
        assert client.get(path).status_code == 200
    finally:
        connection.connection.set_progress_handler(None, 0)
    return len(steps)


def test_pages_read_no_row_for_each_upload_or_crash(project, member, signed_in):
    client = signed_in(member)
    recur(project, 60)  # more than a page of any list
    paths = [
        "/projects/app/",
        "/projects/app/?q=decode",
        "/projects/app/os-versions/",
        "/projects/app/releases/",
        f"/issues/{project.issues.get().pk}/",
        f"/issues/{project.issues.get().pk}/crashes/",
    ]
    before = {path: instructions(client, path) for path in paths}

    recur(project, MORE)

    grown = {path: instructions(client, path) - before[path] for path in paths}
    assert {path: more for path, more in grown.items() if more >= MORE} == {}
