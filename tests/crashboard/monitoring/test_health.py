from datetime import timedelta

import pytest
from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from crashboard.accounts.models import Scope
from ingest.models import Upload
from ingest.uploads.receive import receive_upload
from tests.support import crashes

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def no_remembered_probe():
    cache.clear()
    yield
    cache.clear()


def waiting_upload(project, minutes):
    upload, _ = receive_upload(project, [f"waiting for {minutes}".encode()])
    due_at = timezone.now() - timedelta(minutes=minutes)
    Upload.objects.filter(pk=upload.pk).update(due_at=due_at)


def test_a_healthy_installation_says_so_to_anyone(client):
    response = client.get("/healthz")

    assert response.status_code == 200
    assert response.json() == {
        "status": "ok",
        "database": "ok",
        "storage": "ok",
        "jobs": "ok",
        "oldest_pending_seconds": 0,
    }


@pytest.mark.parametrize(("minutes", "status", "jobs"), [(5, 200, "ok"), (16, 503, "stalled")])
def test_health_follows_the_oldest_pending_job(client, project, minutes, status, jobs):
    waiting_upload(project, 1)
    waiting_upload(project, minutes)

    response = client.get("/healthz")

    assert (response.status_code, response.json()["jobs"]) == (status, jobs)
    assert response.json()["oldest_pending_seconds"] >= minutes * 60


def test_a_storage_that_cannot_be_written_is_down(client, settings, tmp_path):
    (tmp_path / "file").touch()
    folder = {"OPTIONS": {"location": tmp_path / "file" / "builds"}}
    settings.STORAGES = settings.STORAGES | {"default": settings.STORAGES["default"] | folder}

    response = client.get("/healthz")

    assert (response.status_code, response.json()["storage"]) == (503, "down")
    assert str(tmp_path) not in response.text


def test_metrics_count_jobs_issues_and_crashes(with_token, project):
    for function in ("decode", "decode", "render"):
        crashes.upload(project, crashes.tombstone(function))
    waiting_upload(project, 1)

    lines = with_token(Scope.READ).get("/metrics").text.splitlines()

    assert {
        'crashboard_jobs{queue="crashes",status="pending"} 1.0',
        'crashboard_jobs{queue="crashes",status="failed"} 0.0',
        'crashboard_issues{project="app",status="open"} 2.0',
        'crashboard_crashes{project="app",status="open"} 3.0',
    } <= set(lines)


def test_metrics_need_a_token_that_reads_every_project(client, with_token, project):
    clients = [client, with_token(Scope.UPLOAD), with_token(Scope.READ, project=project)]

    assert [each.get("/metrics").status_code for each in clients] == [401, 403, 403]


def test_health_and_metrics_read_large_tables_only_through_small_indexes(client, with_token):
    reader = with_token(Scope.READ)
    with CaptureQueriesContext(connection) as queries:
        client.get("/healthz")
        reader.get("/metrics")
    statements = [query["sql"] for query in queries]

    assert not any('"ingest_crash"' in sql for sql in statements)
    for table in ("upload", "trace"):
        plans = [plan_of(sql) for sql in statements if f'"ingest_{table}"' in sql]
        assert plans
        small_indexes = (f"{table}_due", f"{table}_queued", f"{table}_failed")
        for plan in plans:
            assert any(index in plan for index in small_indexes), plan


def plan_of(sql):
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # It would scan a table as small as this one.
            cursor.execute("SET LOCAL enable_seqscan = off")
        cursor.execute(f"{connection.ops.explain_query_prefix()} {sql}")
        return str(cursor.fetchall())
