"""Real SDKs and real HTTP against `crashboard serve`."""

import gzip
import json
import os
import subprocess
import sys
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
import zstandard

from tests.support import crashpad
from tests.support.envelopes import crash, dump, envelope, item
from tests.support.minidumps import true_dump
from tests.support.raw_http import Connections, chunk

MB = 1024 * 1024
CHUNKED = {"Transfer-Encoding": "chunked"}
SUMMARY = """
import json
from crashboard.sentry import discards
from ingest.models import Project, SessionCount
project = Project.objects.get(slug={slug!r})
columns = "app_version environment os_name os_version sessions crashed unhandled".split()
print(json.dumps([
    list(SessionCount.objects.filter(project=project).values_list(*columns)),
    {{row.reason: row.count for row in discards.recent(project)}},
]))
"""


@pytest.fixture(scope="module")
def app(server):
    """One project for the module, since asking for its DSN starts a process."""
    site = server.new_project()
    site.dsn = urlsplit(server.run("dsn", "--project", site.slug))
    site.route = f"/api{site.dsn.path}/envelope/"
    site.auth = {"X-Sentry-Auth": f"Sentry sentry_key={site.dsn.username}"}
    return site


@pytest.fixture
def connect(server):
    with Connections(server.port) as connections:
        yield connections


def post(app, body, headers):
    url = app.server.url + app.route
    return httpx.post(url, content=body, headers=headers, trust_env=False, timeout=90)


def latest_upload(app):
    return app.finished(app.api.get(f"projects/{app.slug}/uploads/").json()["results"][0])


def latest_crash(app):
    [found] = app.api.get(latest_upload(app)["url"]).json()["crashes"]
    return found


def functions(found):
    return [frame["function"] for frame in found["frames"]]


def test_the_python_sdk(site):
    dsn = urlsplit(site.server.run("dsn", "--project", site.slug))
    with_os = dsn._replace(path=f"/os/Android-15{dsn.path}").geturl()
    command = [sys.executable, Path(__file__).with_name("python_app.py"), with_os]
    ran = subprocess.run(command, env={}, capture_output=True, text=True, timeout=200)
    assert "LookupError: no such track" in ran.stderr

    found = latest_crash(site)
    assert (found["kind"], found["app_version"]) == ("exception", "3.1.0")
    assert (functions(found)[0], found["tags"]["environment"]) == ("load_track", "beta")
    assert b'"type":"attachment"' not in site.api.get(f"{latest_upload(site)['url']}raw/").content
    [counter], discarded = json.loads(site.server.python(SUMMARY.format(slug=site.slug)))
    assert counter[:5] == ["3.1.0", "beta", "Android", "15", 4]
    assert sum(counter[5:]) == 1
    assert discarded == {"handled": 1, "attachment": 1}


def test_chromiums_crashpad_handler(app, tmp_path):
    program = crashpad.compile_app(tmp_path)
    app.upload_build(program)
    url = f"{app.server.url}/api{app.dsn.path}/minidump/?sentry_key={app.dsn.username}"

    noted = crashpad.crash_and_upload(program, tmp_path / "db", url, {"sentry[release]": "p@4.2"})

    assert noted.endswith(latest_upload(app)["id"].encode())
    found = latest_crash(app)
    assert functions(found)[:3] == crashpad.STACK
    assert (found["signal"], found["app_version"]) == ("SIGSEGV", "4.2")


@pytest.mark.parametrize("order", [1, -1], ids=["event first", "dump first"])
def test_an_event_and_its_dump_are_one_crash_when_they_arrive_apart(app, order):
    event_id, ids = uuid.uuid4().hex, set()
    for part in [crash(event_id=event_id), dump(true_dump().data)][::order]:
        assert post(app, envelope(part, event_id=event_id), app.auth).json() == {"id": event_id}
        found = latest_crash(app)
        ids.add(found["id"])
    assert len(ids) == 1
    assert (found["app_version"], found["os_name"]) == ("1.2.0", "Android")


@pytest.mark.parametrize(
    ("encoding", "compress"), [("", bytes), ("gzip", gzip.compress), ("zstd", zstandard.compress)]
)
def test_a_large_chunked_body_with_the_key_in_its_header(app, encoding, compress):
    event_id, picture = uuid.uuid4().hex, item("attachment", os.urandom(2 * MB))
    body = compress(envelope(picture, crash(event_id=event_id), dsn=app.dsn.geturl()))
    pieces = (body[start : start + 50_000] for start in range(0, len(body), 50_000))
    response = post(app, pieces, {"Content-Encoding": encoding})
    assert (response.status_code, response.json()) == (200, {"id": event_id})
    assert functions(latest_crash(app)) == ["decode", "play"]


def test_a_wrong_key_is_refused_before_the_body_or_after_its_start(app, connect):
    wrong = {"X-Sentry-Auth": f"Sentry sentry_key={'0' * 32}"}
    size = {"Content-Length": 60 * MB}
    assert connect().start("POST", app.route, wrong | size).answer()[0] == 403

    start = envelope(dsn=f"http://{'0' * 32}@127.0.0.1/1").ljust(256 * 1024)
    assert connect().start("POST", app.route, size, start).answer()[0] == 403

    status, text = (
        connect().start("POST", app.route, app.auth | {"Content-Length": 65 * MB}).answer()
    )
    assert status == 413
    assert "CRASHBOARD_MAX_UPLOAD_BYTES" in text


def test_slow_sdks_hold_up_nobody(app, connect):
    waiting = []
    for headers in (app.auth, {}) * 20:
        body = envelope(crash(handled=True), dsn=app.dsn.geturl())
        client = connect().start("POST", app.route, headers | CHUNKED, chunk(body[:9]))
        waiting.append((client, chunk(body[9:]) + chunk(b"")))

    assert post(app, envelope(crash()), app.auth).status_code == 200

    assert {client.send(rest).answer()[0] for client, rest in waiting} == {200}
