"""Logs say where something failed, and hold no token and no crash text."""

import io
import logging

import pytest
from django.db import DatabaseError, OperationalError, connection, transaction
from django.test import Client

from crashboard.accounts.models import Scope, Token
from crashboard.monitoring.logs import RepeatFilter
from ingest import pipeline, tasks
from tests.support import crashes

pytestmark = pytest.mark.django_db

PRIVATE = "patient_record_4711"
logger = logging.getLogger(__name__)


@pytest.fixture
def log(monkeypatch):
    """What the handler from the settings writes."""
    handler = next(each for each in logging.getLogger().handlers if each.name == "stderr")
    monkeypatch.setattr(handler, "stream", stream := io.StringIO())
    monkeypatch.setattr(handler, "filters", [RepeatFilter()])
    return stream


def choke(*arguments, **options):
    try:
        int(PRIVATE)
    except ValueError as error:
        raise KeyError(PRIVATE) from error


def test_a_failing_job_is_logged_by_its_id_and_place(log, project, monkeypatch):
    monkeypatch.setattr(pipeline, "read_upload", choke)

    upload = crashes.upload(project, crashes.tombstone(PRIVATE))

    assert PRIVATE in upload.detail
    assert PRIVATE not in log.getvalue()
    for part in (f"Upload {upload.pk} failed", "in choke", "ValueError", "KeyError"):
        assert part in log.getvalue()


def test_a_failing_task_quotes_nothing(log, monkeypatch):
    monkeypatch.setattr("crashboard.celery.close_old_connections", lambda: None)
    monkeypatch.setattr(pipeline, "process_pending", choke)

    tasks.process_uploads.apply()

    assert "process_uploads did not finish" in log.getvalue()
    assert PRIVATE not in log.getvalue()


def test_a_failing_request_is_logged_by_its_route(log, project, monkeypatch):
    monkeypatch.setattr("crashboard.api.views.uploads.receive_upload", choke)
    token = Token.issue([Scope.UPLOAD])
    client = Client(raise_request_exception=False, headers={"Authorization": f"Bearer {token}"})

    response = client.post("/api/v1/projects/app/uploads/", PRIVATE, content_type="text/plain")

    assert response.status_code == 500
    assert "/api/v1/projects/<slug:slug>/uploads/" in log.getvalue()
    assert not any(
        secret in log.getvalue() for secret in (PRIVATE, token, "/projects/app/uploads/")
    )


def test_a_database_error_that_quotes_a_value_is_not_quoted(log):
    with pytest.raises(DatabaseError) as raised, transaction.atomic(), connection.cursor() as sql:
        sql.execute(f"SELECT {PRIVATE}")
    assert PRIVATE in str(raised.value)

    logger.error("It failed: %s", raised.value, exc_info=raised.value)

    assert type(raised.value).__name__ in log.getvalue()
    assert PRIVATE not in log.getvalue()


def test_an_outage_is_one_line_however_often_it_is_met(log):
    for _ in range(100):
        logger.error("It failed", exc_info=OperationalError(f"disk is full\nCONTEXT: {PRIVATE}"))

    (line,) = log.getvalue().splitlines()
    assert line.endswith("It failed: disk is full")
