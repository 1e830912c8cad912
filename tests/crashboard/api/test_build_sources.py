"""A build's sources in the API and on the Builds page."""

import hashlib

import pytest

from symbols.builds import index_uploads
from symbols.models import Build, SourceText
from symbols.sources.store import store_sources
from tests.support import crashy
from tests.support.chunk_uploads import source_bundle

BUILD = f"/api/v1/builds/{crashy.BUILD_ID}/"
TEXT = b"int a;\n"


@pytest.fixture
def build(db):
    store_sources(crashy.BUILD_ID, [("/a.c", "int a;")])
    ids = {"build_id": crashy.BUILD_ID, "short_id": crashy.BUILD_ID[:32]}
    return Build.objects.create(name="lib.so", arch="arm64", **ids)


def test_a_bundle_is_uploaded_and_listed_without_its_text(with_token, signed_in, member):
    api = with_token("symbols")
    bundle = source_bundle(crashy.BUILD_ID, {"/src/../a.c": TEXT})
    upload = api.post("/api/v1/builds/", bundle, content_type="application/zip").json()
    index_uploads.index_pending()

    assert api.get(upload["url"]).json()["sources"] == [{"build_id": crashy.BUILD_ID, "files": 1}]
    assert "1 source file of" in signed_in(member).get(f"/builds/uploads/{upload['id']}/").text
    listed = api.get(f"{BUILD}sources/").json()
    assert listed == {"files": [{"path": "/a.c", "sha256": hashlib.sha256(TEXT).hexdigest()}]}


def test_removing_sources_takes_a_token_for_all_projects(api, with_token, project, build):
    assert with_token("admin", project=project).delete(f"{BUILD}sources/").status_code == 403
    assert api.delete(f"/api/v1/builds/{crashy.OTHER_ID}/sources/").status_code == 404
    assert api.get(BUILD).json()["has_sources"] is True

    assert api.delete(f"{BUILD}sources/").status_code == 204

    assert api.get(BUILD).json()["has_sources"] is False
    assert not SourceText.objects.exists()


def test_an_admin_removes_them_on_the_builds_page(signed_in, admin, project, build):
    client, action = signed_in(admin), f"/builds/{build.pk}/sources/remove/"
    assert action in client.get("/builds/").text
    page = client.post(action, follow=True).text
    assert "lib.so" in page
    assert action not in page
    assert not SourceText.objects.exists()
