"""Clients that take their time hold up nobody else, and send no body that would be refused."""

import json
import os

import httpx
import psutil
import pytest

from crashboard.gateway.bodies import PLACES_IN_MEMORY
from crashboard.runtime import connections
from tests.support.crashes import tombstone
from tests.support.raw_http import chunk
from tests.support.servers import eventually
from tests.support.web_alone import WebAlone

MB = 1024 * 1024
UPLOADS = "/api/v1/projects/default/uploads/"
PASTE = "/projects/default/paste/"
FORM = {"Content-Type": "multipart/form-data; boundary=b"}
CHUNKED = {"Transfer-Encoding": "chunked"}
CSRF = {"Cookie": f"csrftoken={'a' * 32}", "X-CSRFToken": "a" * 32}
#: More than the server has threads.
CROWD = 40


@pytest.fixture(scope="module")
def web(tmp_path_factory, new_database):
    data = tmp_path_factory.mktemp("web") / "data"
    with WebAlone(data, CRASHBOARD_MAX_SILENT_SECONDS="600", **new_database()) as server:
        yield server
        assert "Traceback" not in server.serve.output


def signed_in(web):
    cookies = "; ".join(f"{name}={value}" for name, value in web.session.items())
    return {"Cookie": cookies, "X-CSRFToken": web.session["csrftoken"]}


def assert_serves_others(web):
    assert web.api.get(f"{web.url}/healthz").status_code == 200
    assert web.api.get(f"{web.url}/login/").status_code == 200
    assert web.api.post(web.url + UPLOADS, content=tombstone("decode")).status_code == 202


def test_500_slow_clients_hold_up_nobody_and_are_all_served(web, connect):
    connections.make_room()  # for this process's own sockets
    sized = web.authorization | {"Content-Length": 10}
    # The form is read, and then refused for its lack of a CSRF token.
    sign_in = FORM | {"Cookie": CSRF["Cookie"], "Content-Length": 10}
    clients = []
    for number in range(100):
        start = b"%05d" % number
        clients += [
            (connect().start("POST", UPLOADS, sized, start), b"sized", 202),
            (
                connect().start("POST", UPLOADS, web.authorization | CHUNKED, chunk(start)),
                chunk(b"chunked") + chunk(b""),
                202,
            ),
            (connect().start("POST", "/login/", sign_in, b"other"), b" text", 403),
            (connect().send(b"GET /healthz HTTP/1.1\r\nHo"), b"st: 127.0.0.1\r\n\r\n", 200),
            (connect(), b"GET /healthz HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n", 200),
        ]

    assert_serves_others(web)

    for client, rest, status in clients:
        assert client.send(rest).answer()[0] == status


@pytest.mark.parametrize("expect", [{}, {"Expect": "100-continue"}], ids=["plain", "expect"])
@pytest.mark.parametrize(
    ("sender", "path", "headers", "status", "words"),
    [
        ("nobody", UPLOADS, {"Content-Length": 10}, 401, "Authorization"),
        ("nobody", UPLOADS, {"Authorization": "Bearer wrong", **CHUNKED}, 401, "unknown"),
        ("token", "/api/v1/projects/none/uploads/", {"Content-Length": MB}, 404, "no project"),
        ("token", UPLOADS, {"Content-Length": 65 * MB}, 413, "CRASHBOARD_MAX_UPLOAD_BYTES"),
        ("token", "/api/v1/builds/", {"Content-Length": 3000 * MB}, 413, "MAX_BUILD_BYTES"),
        ("token", UPLOADS, {"Content-Type": "a/b; c*=x''%ff", **CHUNKED}, 400, "Content-Type"),
        ("nobody", "/login/", {**CSRF, **FORM, "Content-Length": MB}, 413, "Sign in first"),
        ("nobody", PASTE, {**CSRF, **FORM, "Content-Length": MB}, 302, ""),
        ("nobody", "/builds/uploads/", {**CSRF, "Content-Length": MB}, 302, ""),
        ("admin", "/new-project/", {**FORM, "Content-Length": 3 * MB}, 413, "A form"),
        ("admin", PASTE, {**FORM, "Content-Length": 9000 * MB}, 413, "MAX_UPLOAD_BYTES"),
        ("admin", "/builds/uploads/", {"Content-Length": 3000 * MB}, 413, "MAX_BUILD_BYTES"),
    ],
)
def test_a_refusal_comes_before_the_body(
    web, connect, sender, path, headers, status, words, expect
):
    credentials = {"nobody": {}, "token": web.authorization, "admin": signed_in(web)}[sender]

    client = connect().start("POST", path, credentials | headers | expect)

    assert client.first_status() == status
    assert words in client.answer()[1]
    assert client.is_closed_by_server()


def test_a_client_that_asks_first_is_invited_to_send(web, connect):
    headers = web.authorization | {"Content-Length": 7, "Expect": "100-continue"}
    client = connect().start("POST", UPLOADS, headers)

    assert client.first_status() == 100
    assert client.send(b"invited").answer()[0] == 202


def test_an_anonymous_body_of_no_stated_size_is_cut_short(connect):
    client = connect().start("POST", "/login/", CSRF | FORM | CHUNKED, chunk(bytes(65 * 1024)))

    assert client.answer()[0] == 413


def test_pages_take_large_files(web):
    log = b"Nothing of note so far\n" * 200_000 + tombstone("pasted").encode()
    with httpx.Client(base_url=web.url, headers=signed_in(web), trust_env=False) as browser:
        pasted = browser.post(PASTE, files={"files": ("big.log", log)}, timeout=90)
        build = browser.post("/builds/uploads/?name=big.so", content=log, timeout=90)

    assert (pasted.status_code, build.status_code) == (302, 202)
    assert web.api.get(f"uploads/{web.uploads()[0]['id']}/raw/").content == log


@pytest.mark.skipif(not psutil.LINUX, reason="reads /proc")
def test_a_large_body_waits_in_the_data_folder_and_goes_with_its_client(web, connect):
    client = connect().start("POST", UPLOADS, web.authorization | {"Content-Length": 2 * MB})
    client.send(bytes(MB))
    eventually(web.spools)
    client.socket.close()
    eventually(lambda: not web.spools())


@pytest.mark.skipif(not psutil.LINUX, reason="reads /proc")
def test_only_so_many_bodies_wait_in_memory(web, connect):
    headers = web.authorization | {"Content-Length": 200_000}
    for _ in range(2):  # The second crowd finds the places of the first free.
        clients = [connect().start("POST", UPLOADS, headers) for _ in range(PLACES_IN_MEMORY + 2)]
        for client in clients:
            client.send(os.urandom(50_000).hex().encode())
        eventually(lambda: len(web.spools()) >= 2)
        assert len(web.spools()) < len(clients)

        for client in clients:
            assert client.send(b"x" * 100_000).answer()[0] == 202


def test_clients_that_do_not_read_hold_up_nobody(web, connect):
    text = os.urandom(500).hex() * 12_000
    upload = web.api.post(web.url + UPLOADS, content=text).json()
    raw = f"/api/v1/uploads/{upload['id']}/raw/"
    clients = [connect().start("GET", raw, web.authorization) for _ in range(20)]
    assert {client.first_status() for client in clients} == {200}

    assert_serves_others(web)

    assert clients[0].answer() == (200, text)


def test_requests_that_wait_for_a_worker_hold_up_nobody(web, connect):
    before = len(web.uploads())
    clients = []
    for number in range(CROWD):
        report = tombstone(f"waited_{number}").encode()
        headers = web.authorization | {"Content-Length": len(report)}
        clients.append(connect().start("POST", f"{UPLOADS}?wait=1", headers, report))
    eventually(lambda: len(web.uploads()) == before + CROWD)

    assert_serves_others(web)
    web.process_uploads()

    for number, client in enumerate(clients):
        status, text = client.answer()
        assert status == 201
        assert json.loads(text)["crashes"][0]["signature"]["title"] == f"waited_{number}"
