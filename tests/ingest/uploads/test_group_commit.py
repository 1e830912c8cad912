from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import IntegrityError, connection, connections

from ingest.models import Upload
from ingest.uploads import group_commit
from symbols.base import commit_queue, deadline
from symbols.base.errors import OutageError
from tests.support.servers import eventually

pytestmark = pytest.mark.django_db(transaction=True)


def insert_at_once(uploads):
    """Queue every upload before any is written. Return each one's error, and the statements."""
    statements = []

    def note(execute, sql, *rest):
        statements.append(sql)
        return execute(sql, *rest)

    def insert(upload):
        with closing(connections["default"]) as own, own.execute_wrapper(note):
            group_commit.insert(upload)

    with ThreadPoolExecutor(len(uploads)) as pool, commit_queue._writer:
        futures = [pool.submit(insert, upload) for upload in uploads]
        eventually(
            lambda: len(group_commit._queue) == len(uploads) or connection.vendor != "sqlite"
        )
    errors = [type(future.exception()) if future.exception() else None for future in futures]
    return errors, [sql for sql in statements if sql.startswith("INSERT")]


def upload(project_id, key):
    return Upload(project_id=project_id, key=key, size=1, compressed=b"x")


def test_uploads_that_wait_together_share_a_commit_on_sqlite(project):
    errors, inserts = insert_at_once([upload(project.pk, key) for key in "abcd"])
    assert errors == [None] * 4
    assert len(inserts) == (1 if connection.vendor == "sqlite" else 4)
    assert sorted(Upload.objects.values_list("key", flat=True)) == list("abcd")


def test_a_repeat_fails_alone(project):
    group_commit.insert(upload(project.pk, "b"))
    errors, _ = insert_at_once([upload(project.pk, key) for key in "abc"])
    assert errors == [None, IntegrityError, None]
    assert Upload.objects.count() == 3


def test_a_commit_that_fails_is_no_success_for_anyone_in_it(project):
    # Foreign keys are checked at the commit, after the statement has succeeded.
    errors, _ = insert_at_once([upload(project.pk, "a"), upload(project.pk + 1, "b")])
    assert errors == [None, IntegrityError]
    assert [row.key for row in Upload.objects.all()] == ["a"]


def test_an_upload_that_gave_up_waiting_is_not_stored_with_a_later_one(project, monkeypatch):
    monkeypatch.setattr(deadline, "SECONDS", 0)
    with commit_queue._writer, pytest.raises(OutageError):
        group_commit._queue.commit(upload(project.pk, "a"))
    group_commit._queue.commit(upload(project.pk, "b"))
    assert [row.key for row in Upload.objects.all()] == ["b"]
