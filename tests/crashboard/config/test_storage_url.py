"""Each option of CRASHBOARD_STORAGE_URL, as the S3 client comes to see it."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlencode

import pytest
from botocore.exceptions import SSLError
from django.core.exceptions import ImproperlyConfigured

from crashboard.config.storage_url import OPTIONS, s3_options
from symbols.base.s3 import BucketStorage
from tests.support.certificates import Certificate

ACCESS = {"access_key": "key", "secret_key": "secret", "region_name": "us-east-1"}


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def storage_with(**options):
    query = urlencode(ACCESS | {"endpoint_url": "http://localhost:1"} | options)
    return BucketStorage(**s3_options(f"s3://builds/site?{query}"))


class Recorder(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        self.send_response(200)
        self.end_headers()


@pytest.fixture
def recorder():
    """A server that has every file, and notes how it was asked."""
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        server.requests = []
        server.start = threading.Thread(target=server.serve_forever, args=[0.01]).start
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("style", "version", "url", "signature"),
    [
        ("virtual", "s3", "http://builds.localhost:1/site/a", "AWS key:"),
        ("path", "s3v4", "http://localhost:1/builds/site/a", "AWS4-HMAC-SHA256 "),
    ],
)
def test_addressing_style_and_signature_shape_the_request(recorder, style, version, url, signature):
    # As their proxy, the recorder gets the requests whatever host they name.
    recorder.start()
    proxy = f"http://127.0.0.1:{recorder.server_port}"
    storage = storage_with(addressing_style=style, signature_version=version, proxies=proxy)
    assert storage.exists("a")
    ((asked_for, authorization),) = recorder.requests
    assert asked_for == url
    assert authorization.startswith(signature)
    config = storage.connection.meta.client.meta.config
    assert (config.connect_timeout, config.read_timeout) == (3, 30)


@pytest.mark.filterwarnings("ignore:Unverified HTTPS request")
def test_verify_is_a_switch_or_a_file_of_certificates(recorder, tmp_path):
    certificate = Certificate(tmp_path)
    recorder.socket = certificate.server_context.wrap_socket(recorder.socket, server_side=True)
    recorder.start()
    endpoint_url = f"https://127.0.0.1:{recorder.server_port}"
    assert storage_with(endpoint_url=endpoint_url, verify="false").exists("a")
    assert storage_with(endpoint_url=endpoint_url, verify=certificate.path).exists("a")
    with pytest.raises(SSLError):
        storage_with(endpoint_url=endpoint_url, verify="True").exists("a")


@pytest.mark.filterwarnings("ignore:The AWS_S3_USE_THREADS setting")
def test_switches_and_numbers_are_no_strings():
    switches = ("file_overwrite", "gzip", "querystring_auth", "use_ssl", "use_threads")
    storage = storage_with(
        **dict.fromkeys(switches, "False"), max_memory_size=1024, querystring_expire=60
    )
    assert [getattr(storage, name) for name in switches] == [False] * 5
    assert (storage.max_memory_size, storage.querystring_expire) == (1024, 60)


def test_the_options_are_those_of_the_library_that_text_can_express():
    objects = {"client_config", "object_parameters", "transfer_config"}
    assert set(OPTIONS) == storage_with().get_default_settings().keys() - objects


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("region=eu", "has no option 'region'. It takes .*region_name"),
        ("use_ssl=maybe", "use_ssl in CRASHBOARD_STORAGE_URL must be true or false"),
        ("max_memory_size=8MB", "max_memory_size .* must be a whole number"),
        ("addressing_style=host", "must be one of auto, path, virtual"),
        ("signature_version=4", "must be one of s3, s3v4"),
        ("endpoint_url=storage:8333", "endpoint_url .* must start with http"),
        ("verify=flase", "There is no file 'flase'"),
    ],
)
def test_a_bad_option_is_named(query, cause):
    with pytest.raises(ImproperlyConfigured, match=cause):
        s3_options(f"s3://builds?{query}")
