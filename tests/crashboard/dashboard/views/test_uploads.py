import pytest

from ingest import pipeline
from ingest.models import Upload
from ingest.uploads.receive import receive_upload
from symbols.base import jobs
from tests.support.crashes import tombstone, upload
from tests.support.pages import query_count

LIST = "/projects/app/uploads/"


@pytest.fixture
def client(signed_in, member, project):
    return signed_in(member)


def receive(project, data=b"hello", name=""):
    return receive_upload(project, [data], name=name)[0]


def test_the_list_shows_what_became_of_each_upload(client, project, other_project):
    assert "Nothing has been uploaded yet" in client.get(LIST).text
    upload(project, tombstone("decode"))
    upload(project, "FATAL EXCEPTION: main")
    upload(other_project, tombstone("elsewhere"))
    page = client.get(LIST).text
    assert "APP-1</span> decode" in page
    assert "Java or Kotlin exception" in page
    assert "elsewhere" not in page
    assert "decode" not in client.get(LIST, {"status": "rejected"}).text


def test_pages_poll_only_while_something_waits(client, project):
    urls = [LIST, f"/uploads/{receive(project).pk}/"]
    assert all('hx-trigger="every' in client.get(url).text for url in urls)
    pipeline.process_pending()
    assert not any('hx-trigger="every' in client.get(url).text for url in urls)


@pytest.mark.parametrize("query", ["page=0", f"page={10**30}", "page=x", "status=%00"])
def test_odd_parameters_show_the_list(client, project, query):
    upload(project, tombstone("decode"))
    assert "decode" in client.get(f"{LIST}?{query}").text


def test_a_crash_that_came_before_is_listed_and_marked(client, project):
    text = tombstone("decode")
    upload(project, text)
    page = client.get(f"/uploads/{upload(project, text + tombstone('encode')).pk}/").text
    assert "2 crashes in 2 issues" in page
    assert page.count("Sent before") == 1


@pytest.mark.parametrize(
    ("name", "disposition"),
    [
        ("page.html", 'filename="page.html"'),
        ('a"b\r\n.svg', r'filename="a\"b.svg"'),
        ("../../x", 'filename="_.._x"'),
        ("..", 'filename="download"'),
        ("é.txt", "filename*=utf-8''%C3%A9.txt"),
    ],
)
def test_the_original_is_an_attachment_that_no_browser_renders(client, project, name, disposition):
    data = b"<script>alert(1)</script>\xff"
    stored = receive(project, data, name)
    response = client.get(f"/uploads/{stored.pk}/original/")
    assert response.getvalue() == data
    assert response["Content-Disposition"] == f"attachment; {disposition}"
    assert response["Content-Type"] == "application/octet-stream"
    assert response["X-Content-Type-Options"] == "nosniff"
    assert "sandbox" in response["Content-Security-Policy"]
    assert "&lt;script&gt;alert(1)" in client.get(f"/uploads/{stored.pk}/").text


def test_binary_data_is_not_shown(client, project):
    assert "not plain text" in client.get(f"/uploads/{receive(project, bytes(9)).pk}/").text


def test_a_failed_upload_can_be_tried_again(client, signed_in, viewer, project):
    url = f"/uploads/{receive(project, tombstone('decode').encode()).pk}/"
    jobs.finish(Upload.objects.all(), Upload.Status.FAILED, "Failed three times")
    assert "Try again" in client.get(url).text
    assert signed_in(viewer).post(f"{url}retry/").status_code == 403
    client.post(f"{url}retry/")
    pipeline.process_pending()
    assert "1 crash in 1 issue" in client.get(url).text
    assert "Only an upload that failed" in client.post(f"{url}retry/", follow=True).text


def test_an_admin_deletes_only_uploads_without_crashes(client, signed_in, admin, project):
    kept, fruitless = upload(project, tombstone("decode")), upload(project, "a secret")
    waiting = receive(project)
    assert client.post(f"/uploads/{fruitless.pk}/delete/").status_code == 403
    for each in (kept, fruitless, waiting):
        signed_in(admin).post(f"/uploads/{each.pk}/delete/")
    assert set(Upload.objects.all()) == {kept, waiting}


def test_queries_do_not_grow_with_uploads_or_their_crashes(client, project):
    small = upload(project, tombstone("decode"))
    few = query_count(client, LIST)
    for size in range(2, 7):
        large = upload(project, "".join(tombstone(f"step{n}", os=str(n + 9)) for n in range(size)))
    assert query_count(client, LIST) == few
    assert query_count(client, f"/uploads/{large.pk}/") == query_count(
        client, f"/uploads/{small.pk}/"
    )
