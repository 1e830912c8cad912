"""A minidump holds memory and the environment, so only admins get its bytes."""

import gzip
import io
import zipfile

import pytest

from ingest.uploads.receive import receive_upload
from tests.support.crashes import tombstone

DUMP = b"MDMP\x93\xa7\0\0" + b"\0" * 24 + b"API_KEY=secret"


def zipped(name, content, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        archive.writestr("tombstone_00", tombstone("decode"))
        archive.writestr(name, content)
    return buffer.getvalue()


HOLDERS = {
    "alone": DUMP,
    "gzipped": gzip.compress(DUMP),
    "in a zip under any name": zipped("notes.txt", DUMP),
    "in a zip that is not opened": zipped("crash.dmp", DUMP, zipfile.ZIP_BZIP2),
    "in an envelope": gzip.compress(b'{}\n{"type":"attachment"}\n' + DUMP),
}


@pytest.mark.parametrize("data", HOLDERS.values(), ids=HOLDERS)
def test_only_an_admin_downloads_a_dump(project, with_token, data):
    upload, _ = receive_upload(project, [data])
    route = f"/api/v1/uploads/{upload.pk}/raw/"

    refusal = with_token("read").get(route)
    assert refusal.status_code == 403
    assert "Only an admin" in refusal.json()["detail"]
    assert with_token("admin").get(route).getvalue() == data


def test_a_reader_downloads_a_report_that_only_speaks_of_a_dump(project, with_token):
    data = zipped("notes.txt", "The MDMP file crash.dmp is on the phone.")
    upload, _ = receive_upload(project, [data])
    assert with_token("read").get(f"/api/v1/uploads/{upload.pk}/raw/").getvalue() == data
