"""One request, against receivers that behave badly."""

import base64
import logging
import socket
import time
from datetime import timedelta
from email.utils import format_datetime

import pytest
from django.utils import timezone

from crashboard.alerts.transport import answers, guard, http
from crashboard.alerts.transport.outcome import Outcome, Result
from tests.support.certificates import Certificate
from tests.support.receiver import SECRET_PATH, Answer, Receiver


def post(url):
    return http.post(url, '{"text":"é"}', {}, {})


@pytest.fixture
def names(monkeypatch):
    """Name -> what each look-up of it answers, in turn. No name server is asked."""
    table, look_up = {}, socket.getaddrinfo

    def fake(host, port, *arguments, **options):
        name = host.decode() if isinstance(host, bytes) else host
        if name == "127.0.0.1":
            return look_up(name, port, *arguments, **options)
        if not table.get(name):
            raise socket.gaierror(socket.EAI_NONAME, f"{name} is not known")
        return [(0, 0, 0, "", (address, port)) for address in table[name].pop(0)]

    monkeypatch.setattr(socket, "getaddrinfo", fake)
    return table


@pytest.fixture
def certificate(tmp_path):
    http._tls_context.cache_clear()
    yield Certificate(tmp_path)
    http._tls_context.cache_clear()


def test_the_url_is_used_as_it_was_given(receiver):
    url = receiver.url.replace("//", "//bot:p%40ss@") + "?sp=%2Frun&sig=a-b_c"
    assert post(url) == Outcome(Result.SENT)
    (request,) = receiver.requests
    assert request.path == f"{SECRET_PATH}?sp=%2Frun&sig=a-b_c"
    assert request.json == {"text": "é"}
    assert request.headers["content-type"] == "application/json"
    assert base64.b64decode(request.headers["authorization"].split()[1]) == b"bot:p@ss"


def test_a_refused_address_is_not_connected_to(receiver, settings, names):
    settings.CRASHBOARD_WEBHOOK_NETWORKS = []
    names["chat.test"] = [["127.0.0.1"]]
    for host in ("127.0.0.1", "chat.test"):
        assert post(receiver.url.replace("127.0.0.1", host)).detail == guard.REFUSAL
    assert receiver.requests == []


def test_a_name_is_looked_up_once_and_the_checked_address_is_used(receiver, names):
    names["chat.test"] = [["::1", "127.0.0.1"]]
    assert post(receiver.url.replace("127.0.0.1", "chat.test")).result is Result.SENT
    assert receiver.requests[0].headers["host"] == f"chat.test:{receiver.port}"


def test_an_unknown_name_is_not_repeated_in_the_error(names):
    assert post("https://chat.test/").detail == "The URL's host name could not be resolved."


def test_a_redirect_is_not_followed(receiver):
    with Receiver() as elsewhere:
        receiver.usual_answer = Answer(307, {"Location": elsewhere.url})
        outcome = post(receiver.url)
    assert outcome.result is Result.NOT_NOW
    assert "Redirects are not followed" in outcome.detail
    assert elsewhere.requests == []


def test_proxy_variables_are_ignored(receiver, monkeypatch):
    with Receiver() as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.port}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        post(receiver.url)
    assert (len(receiver.requests), proxy.requests) == (1, [])


def test_the_certificate_must_be_trusted_and_name_the_urls_host(
    receiver, certificate, names, monkeypatch
):
    names["chat.test"] = [["127.0.0.1"]]
    with Receiver(certificate.server_context) as encrypted:
        assert "certificate" in post(encrypted.url).detail
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate.path))
        http._tls_context.cache_clear()
        assert "certificate" in post(encrypted.url.replace("127.0.0.1", "chat.test")).detail
        assert encrypted.requests == []
        assert post(encrypted.url).result is Result.SENT


@pytest.mark.parametrize("is_encrypted", [False, True])
def test_an_answer_that_trickles_is_cut_off(receiver, certificate, monkeypatch, is_encrypted):
    def trickle(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while True:
            handler.wfile.write(b".")
            time.sleep(0.02)

    monkeypatch.setenv("SSL_CERT_FILE", str(certificate.path))
    monkeypatch.setattr(http, "ANSWER_SECONDS", 0.3)
    with Receiver(certificate.server_context if is_encrypted else None) as slow:
        slow.usual_answer = trickle
        outcome = post(slow.url)
    assert outcome == Outcome(Result.NOT_NOW, "The receiver did not answer within 0.3 seconds.")


@pytest.mark.parametrize(("status", "result"), [(200, Result.SENT), (503, Result.NOT_NOW)])
def test_an_endless_body_is_not_read(receiver, monkeypatch, status, result):
    def endless(handler):
        handler.send_response(status)
        handler.end_headers()
        while True:
            handler.wfile.write(b"x" * 65536)

    monkeypatch.setattr(http, "ANSWER_SECONDS", 3600)
    receiver.usual_answer = endless
    assert post(receiver.url).result is result


def test_no_outcome_and_no_log_line_holds_the_url(receiver, caplog):
    caplog.set_level(logging.DEBUG)
    receiver.answers += [
        Answer(404, body=f"Cannot POST {SECRET_PATH}".encode()),
        lambda handler: handler.wfile.write(f"HTTP/1.1 500 {SECRET_PATH}\r\n\r\n".encode()),
        lambda handler: handler.wfile.write(f"{SECRET_PATH}\r\n\r\n".encode()),
    ]
    details = [post(receiver.url).detail for _ in range(3)]
    receiver.stop()
    assert [*details, post(receiver.url).detail] == [
        "The receiver answered 404 Not Found.",
        "The receiver answered 500 Internal Server Error.",
        "The connection ended without a valid answer.",
        "The receiver refused the connection.",
    ]
    assert SECRET_PATH not in caplog.text


@pytest.mark.parametrize(
    ("header", "body", "seconds"),
    [
        ("120", b"", 120),
        ("2", b'{"message": "You are being rate limited.", "retry_after": 2.5}', 2.5),
        ("", b'{"retry_after": 64.57}', 64.57),
        ("9" * 400, b"", 24 * 3600),
        ("Fri, 31 Dec 9999 23:59:59 GMT", b"", 24 * 3600),
        ("Wed, 21 Oct 2015 07:28:00 GMT", b"[]", 0),
        ("-5", b'{"retry_after": NaN}', 0),
        ("soon", b"[" * 4000, 0),
        ("", b"\xff\xfe\xfd", 0),
    ],
)
def test_retry_after(header, body, seconds):
    assert answers.outcome(429, header, body).retry_after == timedelta(seconds=seconds)


def test_retry_after_as_a_date(monkeypatch):
    now = timezone.now().replace(microsecond=0)
    monkeypatch.setattr(timezone, "now", lambda: now)
    header = format_datetime(now + timedelta(hours=1), usegmt=True)
    assert answers.outcome(503, header, b"").retry_after == timedelta(hours=1)
