"""sentry-cli's requests, made by hand so that tests can get them wrong."""

import gzip
import hashlib
import json

from django.core.files.uploadedfile import SimpleUploadedFile

from crashboard.sentry.cli import assemble
from symbols.builds import index_uploads
from tests.support.builds import zipped

CHUNKS = "/api/0/organizations/any/chunk-upload/"
ASSEMBLE = "/api/0/projects/any/app/files/difs/assemble/"
CHUNK_BYTES = 4096


def sha1(content):
    return hashlib.sha1(content).hexdigest()


def split(content):
    return [content[start : start + CHUNK_BYTES] for start in range(0, len(content), CHUNK_BYTES)]


def send(client, *chunks):
    parts = [SimpleUploadedFile(sha1(chunk), gzip.compress(chunk)) for chunk in chunks]
    return client.post(CHUNKS, {"file_gzip": parts})


def announce(client, content, name="libcrashy.so", chunks=None):
    """Return the answer about one file."""
    entry = {"name": name, "chunks": [sha1(chunk) for chunk in chunks or split(content)]}
    response = client.post(ASSEMBLE, {sha1(content): entry}, content_type="application/json")
    assert response.status_code == 200, response.content
    return response.json()[sha1(content)]


def work():
    assemble.assemble_pending()
    index_uploads.index_pending()


def upload(client, content, name="libcrashy.so"):
    """Send a file, let the workers finish, and return the last answer."""
    assert send(client, *split(content)).status_code == 200
    announce(client, content, name)
    work()
    return announce(client, content, name)


def source_bundle(build_id, sources):
    """Pack {path: bytes}."""
    members = {f"files{path}": text for path, text in sources.items()}
    files = {f"files{path}": {"type": "source", "path": path} for path in sources}
    manifest = json.dumps({"files": files, "code_id": build_id}).encode()
    return b"SYSB\2\0\0\0" + zipped(members | {"manifest.json": manifest})
