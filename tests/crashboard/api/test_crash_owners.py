import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from crashboard.upstream.models import Library
from ingest import pipeline
from tests.support.crashes import tombstone


@pytest.fixture
def upload(api, project):
    Library.objects.create(
        project=project, name="Codec", symbols="decode*", tracker_url="https://github.com/a/b"
    )
    text = tombstone("decode_audio") + tombstone("decode_video")
    sent = api.post("/api/v1/projects/app/uploads/", text, "text/plain").json()
    pipeline.process_pending()
    return f"/api/v1/uploads/{sent['id']}/"


def test_a_crash_names_its_owners_with_the_projects_libraries(api, upload):
    crash = api.get(upload).json()["crashes"][0]
    reason = "The crash is in its code: frame 0, decode_audio in libapp.so."
    assert crash["owners"][0] == {"name": "Codec", "reason": reason}
    assert api.get(f"/api/v1/crashes/{crash['id']}/").json()["owners"] == crash["owners"]


def test_a_list_fetches_the_libraries_once(api, upload):
    with CaptureQueriesContext(connection) as queries:
        crashes = api.get(upload).json()["crashes"]
    assert len(crashes) == 2
    assert sum("upstream_library" in query["sql"] for query in queries) == 1
