"""The API over real HTTP, with a real worker behind it."""

import json
import re
import socket
import subprocess

import httpx
import pytest
from django import db

from tests.support import crashy, needs
from tests.support.crashes import tombstone


def in_pieces(data):
    """A body of unknown length, which is sent chunked."""
    yield from (data[start : start + 100] for start in range(0, len(data), 100))


def post(site, content, **options):
    return site.api.post(f"projects/{site.slug}/uploads/?wait=1", content=content, **options)


def title(site, response):
    return site.finished(response.json())["crashes"][0]["signature"]["title"]


def test_the_server_runs_on_the_same_kind_of_database_as_the_suite(server):
    show = "from django.db import connection; print(connection.vendor)"
    assert server.python(show) == db.connection.vendor


def test_the_printed_curl_line_uploads_a_crash(server, tmp_path):
    needs.program("curl")
    (tmp_path / "tombstone.txt").write_text(tombstone("decode", message="100% a=b&c+d"))
    line = re.search(r"curl .*", server.serve.output)[0]
    answer = subprocess.run(
        f"{line} --noproxy '*'", shell=True, cwd=tmp_path, capture_output=True, check=True
    )
    upload = json.loads(answer.stdout)
    assert upload["status"] == "processed"
    assert server.api.get(upload["url"]).json()["crashes"][0]["message"] == "100% a=b&c+d"


def test_a_chunked_body(site):
    response = post(site, in_pieces(tombstone("decode").encode()))
    assert response.request.headers["Transfer-Encoding"] == "chunked"
    assert (response.status_code, title(site, response)) == (201, "decode")


def test_a_chunked_form(site):
    form = httpx.Request("POST", "/", files={"file": tombstone("decode").encode()})
    headers = {"Content-Type": form.headers["Content-Type"]}
    assert title(site, post(site, in_pieces(form.read()), headers=headers)) == "decode"


def test_a_10_mb_body(site):
    chatter = "06-15 10:00:00.000  1000  1000 I Player  : buffered another 4096 frames\n"
    log = (chatter * (10_500_000 // len(chatter)) + tombstone("decode")).encode()
    response = post(site, log, headers={"Content-Type": "application/x-www-form-urlencoded"})
    assert title(site, response) == "decode"
    assert site.api.get(f"uploads/{response.json()['id']}/raw/").content == log


def break_off(site, headers, start):
    """Send the start of a body and no more, and return the start of the answer."""
    headers = {"Host": "127.0.0.1", "Authorization": site.api.headers["Authorization"], **headers}
    if "Content-Length" not in headers:
        headers["Transfer-Encoding"], start = "chunked", f"{len(start):x}\r\n{start}\r\n"
    lines = [
        f"POST /api/v1/projects/{site.slug}/uploads/ HTTP/1.1",
        *map(": ".join, headers.items()),
    ]
    with socket.create_connection(("127.0.0.1", site.server.port)) as connection:
        connection.sendall("\r\n".join([*lines, "", start]).encode())
        connection.shutdown(socket.SHUT_WR)
        return connection.recv(100)


def uploads(site):
    return site.api.get(f"projects/{site.slug}/uploads/").json()["results"]


@pytest.mark.parametrize(
    ("headers", "start"),
    [
        ({"Content-Length": "900"}, "half"),
        ({}, "half"),
        (
            {"Content-Type": "multipart/form-data; boundary=b"},
            '--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\nhalf',
        ),
    ],
)
def test_a_body_that_broke_off_is_not_stored(site, headers, start):
    assert not break_off(site, headers, start).startswith(b"HTTP/1.1 2")
    site.upload(tombstone("decode"))
    assert len(uploads(site)) == 1


def test_a_chunked_body_that_broke_off_does_not_shut_out_its_retry(site):
    whole, key = tombstone("decode", "play", "main"), {"Idempotency-Key": "once"}
    break_off(site, key, whole[: whole.index("#01")])

    retry = post(site, in_pieces(whole.encode()), headers=key)

    assert retry.status_code == 201
    assert len(retry.json()["crashes"][0]["frames"]) == 3
    assert len(uploads(site)) == 1


def test_waiting_tells_why_there_was_no_crash(site):
    response = post(site, "Nothing to see.")
    assert (response.status_code, response.json()["status"]) == (422, "rejected")
    assert "No native crash" in response.json()["detail"]


def test_waiting_for_builds(site):
    stored = site.api.post("builds/?wait=1", content=in_pieces(crashy.FAT.read_bytes()))
    assert stored.status_code == 201
    assert {b["build_id"] for b in stored.json()["builds"]} == {crashy.UUID, crashy.SIMULATOR_UUID}
    refused = site.api.post("builds/?wait=1", content=b"Just some words.")
    assert refused.status_code == 422
    assert "ELF" in refused.json()["detail"]
    for build in stored.json()["builds"]:
        site.api.delete(f"builds/{build['build_id']}/")
