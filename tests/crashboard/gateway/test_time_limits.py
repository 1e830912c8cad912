"""A silent client is dropped, and a request gives up at one deadline."""

import os
import sqlite3
import time
from contextlib import closing, contextmanager

import psutil
import psycopg
import pytest

from tests.support.raw_http import chunk
from tests.support.servers import eventually
from tests.support.web_alone import WebAlone

UPLOADS = "/api/v1/projects/default/uploads/"
DEADLINE_SECONDS = 5


@pytest.fixture(scope="module")
def web(tmp_path_factory, new_database):
    data = tmp_path_factory.mktemp("web") / "data"
    settings = {"CRASHBOARD_MAX_SILENT_SECONDS": "2", **new_database()}
    with WebAlone(data, deadline_seconds=DEADLINE_SECONDS, **settings) as server:
        yield server
        assert "Traceback" not in server.serve.output


@contextmanager
def locked_database(web):
    if url := web.env.get("DATABASE_URL"):
        with psycopg.connect(url) as database:
            database.execute("LOCK TABLE ingest_upload IN SHARE MODE")
            yield
    else:
        with closing(sqlite3.connect(web.data / "crashboard.sqlite3")) as database:
            database.execute("BEGIN IMMEDIATE")
            yield


def test_silent_clients_are_dropped_and_nothing_of_theirs_is_stored(web, connect):
    before = web.uploads()
    in_headers = [connect(), connect().send(b"POST / HTTP/1.1\r\nHo")]
    in_body = [
        connect().start("POST", UPLOADS, web.authorization | headers, start)
        for headers, start in [
            ({"Content-Length": 100}, b"half"),
            ({"Transfer-Encoding": "chunked"}, chunk(b"half")),
        ]
    ]

    for client in in_body:
        status, text = client.answer()
        assert status == 408
        assert "CRASHBOARD_MAX_SILENT_SECONDS" in text
    assert all(client.is_closed_by_server() for client in in_headers + in_body)
    assert web.uploads() == before


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux ends such a connection")
def test_a_client_that_stops_reading_is_dropped(web, connect):
    upload = web.api.post(web.url + UPLOADS, content=os.urandom(500).hex() * 20_000).json()

    client = connect().start("GET", f"/api/v1/uploads/{upload['id']}/raw/", web.authorization)

    assert client.first_status() == 200
    eventually(lambda: not web.spools())
    with pytest.raises(ConnectionResetError):
        client.answer()


def test_uploads_behind_a_lock_give_up_together_and_count_once_when_sent_again(web, connect):
    before = len(web.uploads())
    bodies = [b"%03d" % number for number in range(60)]
    headers = web.authorization | {"Content-Length": 3}

    with locked_database(web):
        clients = [connect().start("POST", UPLOADS, headers, body) for body in bodies]
        assert web.api.get(f"{web.url}/healthz").status_code == 200
        assert clients[0].first_status() == 503
        # Uploads that took turns to wait would outlast a second deadline, and then be stored.
        time.sleep(DEADLINE_SECONDS)

    assert {client.answer()[0] for client in clients} == {503}
    retries = [web.api.post(web.url + UPLOADS, content=body) for body in bodies]
    assert {retry.status_code for retry in retries} == {202}
    assert len(web.uploads()) == before + len(bodies)
