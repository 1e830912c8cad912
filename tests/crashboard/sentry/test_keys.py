"""A DSN's key: where it may stand, what it may do, and its rotation."""

import gzip
from io import StringIO

import pytest
from django.core.management import call_command

from crashboard.sentry import dsns, views
from crashboard.sentry.models import Discard
from ingest.maintenance.delete_project import delete_project
from ingest.models import Upload
from tests.support.envelopes import crash, envelope, item, session


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("x_sentry_auth", "Sentry sentry_key={}, sentry_version=7, sentry_client=native/0.16"),
        ("x_sentry_auth", "Sentry sentry_version=7,sentry_key={},sentry_secret=abc"),
        ("x_sentry_auth", 'sentry sentry_key="{}"'),
        ("authorization", "Sentry sentry_key={}"),
    ],
)
def test_a_key_in_a_header(send, dsn, header, value):
    assert send(envelope(crash()), key="", **{header: value.format(dsn.key)}).status_code == 200
    assert Upload.objects.get().sender == f"dsn:{dsn.pk}"


def test_a_key_in_the_query_beside_a_proxys_own_authorization(send, dsn):
    route = f"envelope/?sentry_version=7&sentry_key={dsn.key}"
    assert send(envelope(crash()), route, key="", authorization="Basic YTpi").status_code == 200


def test_a_key_in_the_envelopes_header(send, dsn):
    body = envelope(crash(), dsn=dsn.url("Android-14"))
    assert send(body, key="").status_code == 200
    assert send(gzip.compress(body), key="", content_encoding="gzip").status_code == 200
    assert dsn.key.encode() not in Upload.objects.get().data


@pytest.mark.parametrize("route", ["envelope/", "minidump/"])
@pytest.mark.parametrize(
    ("key", "status", "words"),
    [("", 401, "no key"), ("0" * 32, 403, "No project"), ("é'%s", 403, "No project")],
)
def test_a_wrong_key_is_refused_by_name_and_counted(send, discarded, route, key, status, words):
    response = send(envelope(crash()), route, key=key)
    assert response.status_code == status
    assert words in response.json()["detail"]
    assert words in response["X-Sentry-Error"]
    assert discarded() == {"wrong_key": 1}
    assert not Upload.objects.exists()


def test_a_key_sends_only_to_its_own_project(client, dsn, other_project):
    for number in (other_project.pk, 0, 10**30):
        route = f"/api/{number}/envelope/?sentry_key={dsn.key}"
        assert client.post(route, envelope(crash()), "text/plain").status_code == 403
    assert not Upload.objects.exists()


def test_a_flood_of_refusals_is_not_a_flood_of_writes(send, discarded, monkeypatch):
    monkeypatch.setattr(views, "COUNTED_REFUSALS_PER_MINUTE", 2)
    monkeypatch.setattr(views, "_counted_refusals", views.Window(10**10))
    assert {send(b"", key="0" * 32).status_code for _ in range(5)} == {403}
    assert discarded() == {"wrong_key": 2}


def test_an_old_key_works_until_it_is_revoked(send, dsn, project, discarded):
    new = dsns.rotate(project)
    assert new.key != dsn.key
    assert dsns.current(project) == new
    assert send(envelope(crash())).status_code == 200

    dsns.revoke(new)  # The current one cannot be.
    dsns.revoke(dsn)
    refused = send(envelope(crash()))
    assert (refused.status_code, discarded()) == (403, {"revoked_key": 1})
    assert "revoked" in refused.json()["detail"]
    assert send(envelope(crash()), key=new.key).status_code == 200
    assert not dsns.earlier(project)


def test_the_key_of_a_deleted_project_ends_at_once(send, project, tiny_steps):
    send(envelope(crash(), item("transaction", {})))
    delete_project(project)
    assert send(envelope(crash())).status_code == 403
    assert not Discard.objects.exists()


def test_the_first_event_and_session_are_noted(send, project):
    assert dsns.first_received(project) == dsns.FirstReceived(None, None)
    send(envelope(session()))
    assert dsns.first_received(project).event is None
    send(envelope(crash(handled=True)))
    first = dsns.first_received(project)
    assert first.session < first.event
    send(envelope(crash(), session()))
    assert dsns.first_received(project) == first
    assert dsns.current(project).last_used_at == first.session


def test_the_command_prints_the_same_dsn_each_time(project, dsn):
    for _ in range(2):
        call_command("dsn", project="app", stdout=(output := StringIO()))
        assert output.getvalue() == f"http://{dsn.key}@127.0.0.1:8000/{project.pk}\n"
