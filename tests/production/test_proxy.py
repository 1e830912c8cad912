"""The nginx configuration in docs/deployment.md, run as it stands but for names and paths."""

import re
import ssl
import subprocess
from urllib.parse import urlsplit

import httpx
import pytest

from tests.production.load import report
from tests.production.setups import Alone
from tests.support import needs
from tests.support.envelopes import DUMP, crash, envelope
from tests.support.servers import Process, eventually, free_port, is_listening, sign_in

pytestmark = pytest.mark.slow


def configuration(folder, port, upstream):
    manual = (needs.ROOT / "docs/deployment.md").read_text()
    server = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
    for documented, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/crashboard": str(folder),
        "http://127.0.0.1:8000": upstream,
    }.items():
        assert documented in server
        server = server.replace(documented, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    return f"daemon off; master_process off; pid pid; events {{}} http {{ {paths} {server} }}"


@pytest.fixture
def proxied(tmp_path):
    """A server behind nginx, and a client that trusts its certificate."""
    nginx, port = needs.program("nginx", "/usr/sbin/nginx"), free_port()
    request = (
        "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem "
        "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    )
    command = [needs.program("openssl"), *request.split()]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
    url = f"https://127.0.0.1:{port}"
    with (
        Alone(tmp_path / "data", CRASHBOARD_URL=url) as server,
        httpx.Client(base_url=url, verify=trust, trust_env=False, timeout=90) as client,
    ):
        (tmp_path / "nginx.conf").write_text(configuration(tmp_path, port, server.url))
        command = [nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
        proxy = Process(command, tmp_path / "nginx.log").start()
        try:
            eventually(lambda: is_listening(port) or proxy.popen.poll() is not None)
            assert proxy.popen.poll() is None, proxy.output
            yield server, client
        finally:
            proxy.stop()


def test_people_and_apps_get_through_the_documented_proxy(proxied):
    server, client = proxied

    client.headers["Origin"] = str(client.base_url)
    signed_in = sign_in(client, server.password)
    assert all("Secure" in cookie for cookie in signed_in.headers.get_list("Set-Cookie"))
    assert (
        "Strict-Transport-Security" in client.get("/projects/default/").raise_for_status().headers
    )

    # Larger than nginx allows by default, and with no length announced.
    chunks = iter([report(0).encode(), b"\nan idle line" * 200_000])
    client.headers["Authorization"] = server.api.headers["Authorization"]
    upload = client.post("/api/v1/projects/default/uploads/", content=chunks).json()
    assert upload["url"].startswith(str(client.base_url))
    assert eventually(lambda: client.get(upload["url"]).json()["crashes"])

    dsn = urlsplit(server.run("dsn"))
    assert dsn.netloc.endswith(f"@127.0.0.1:{client.base_url.port}")
    key = {"X-Sentry-Auth": f"Sentry sentry_key={dsn.username}"}
    for route, body in (("envelope", envelope(crash())), ("minidump", DUMP * 10_000)):
        path = f"/os/Android-15/api{dsn.path}/{route}/"
        response = client.post(path, content=iter([body]), headers=key)
        assert (response.status_code, "X-Sentry-Rate-Limits" in response.headers) == (200, True)

    assert server.health().status_code == 200
    assert server.api.get("projects/").status_code == 301


def test_the_proxy_holds_back_a_chunked_body_that_breaks_off(proxied):
    server, client = proxied
    client.headers["Authorization"] = server.api.headers["Authorization"]
    route = "/api/v1/projects/default/uploads/"

    def breaking():
        yield report(0).encode()
        raise EOFError

    with pytest.raises(EOFError):
        client.post(route, content=breaking())
    whole = client.post(route, content=report(1), params={"wait": 1}).json()

    assert [upload["id"] for upload in client.get(route).json()["results"]] == [whole["id"]]
