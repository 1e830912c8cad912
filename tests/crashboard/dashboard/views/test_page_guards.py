"""What holds for every triage page."""

import pytest
from django.db import connection
from django.template.loader import render_to_string
from django.test import Client
from django.test.utils import CaptureQueriesContext

from crashboard.upstream.models import Filing
from ingest.issues import merging, triage
from tests.support.dated_crashes import on_android, on_ios

PARAMETERS = [
    "q",
    "sort",
    "page",
    "days",
    "by",
    "view",
    "os",
    "version",
    "major",
    "beta",
    "since",
    "until",
    "after",
    "device",
    "tag",
]
BAD_VALUES = [
    "",
    "\0",
    "-1",
    "9" * 30,
    "9" * 5000,
    "2026-02-30",
    "0001-01-01",
    "9999-12-31",
    "²",
    '"\\%',
    "#" + "9" * 30,
]


def pages(crash):
    issue = f"/issues/{crash.issue_id}/"
    return [
        "/projects/app/",
        "/projects/app/os-versions/",
        "/projects/app/os-versions.csv",
        issue,
        f"{issue}trend.csv",
        f"{issue}crashes/",
        f"{issue}similar/",
        f"/crashes/{crash.pk}/",
        f"/crashes/{crash.pk}/threads/",
        f"/crashes/{crash.pk}/correct/",
    ]


def test_query_counts_do_not_grow_with_the_data(signed_in, admin, member, project, no_joining):
    def grow(numbers):
        for n in numbers:
            stored = on_android(
                project,
                "decode",
                "play",
                "run",
                os=str(n),
                ago=n,
                device=f"d{n}",
                tags={"n": str(n)},
            )
            other = on_android(
                project, f"other{n}", "decode", "play", "run", os=str(n), ago=n
            ).issue
            merging.merge(stored.issue, [on_android(project, f"merged{n}", ago=50).issue], member)
            for issue in (stored.issue, other):
                triage.assign(issue, member, admin)
                triage.comment(issue, "Seen.", member)
                Filing.objects.create(
                    issue=issue, reference=f"FB1000{n}", fixed_in_os="Android", fixed_in_version="1"
                )
        return stored

    def query_counts(stored):
        counts = []
        for url in [*pages(stored), "/projects/app/?q=decode+os:android&sort=growing"]:
            with CaptureQueriesContext(connection) as queries:
                assert client.get(url).status_code == 200
            counts.append(len(queries))
        return counts

    client = signed_in(admin)
    assert query_counts(grow([10, 11])) == query_counts(grow(range(12, 18)))


def test_lists_and_charts_never_read_the_crashes(signed_in, viewer, project):
    stored = on_android(project, "decode")
    client = signed_in(viewer)
    with CaptureQueriesContext(connection) as queries:
        for url in pages(stored)[:5]:
            client.get(url)
    assert all(
        query["sql"].endswith("LIMIT 1") for query in queries if '"ingest_crash"' in query["sql"]
    )


@pytest.mark.parametrize("value", BAD_VALUES, ids=lambda value: ascii(value[:12]))
def test_bad_parameters_never_break_a_page(signed_in, member, project, value):
    client, urls = signed_in(member), pages(on_android(project, "decode"))
    for url in urls[:6]:
        assert client.get(url, dict.fromkeys(PARAMETERS, value)).status_code == 200
    # These two stop at the first parameter that is wrong.
    for name in ("since", "until", "after", "os", "tag"):
        assert client.get(urls[5], {name: value}).status_code == 200
    assert client.get(urls[0], {"page": value}).status_code == 200


@pytest.mark.parametrize(
    "url",
    ["/issues/0/", f"/issues/{'9' * 30}/", f"/crashes/{'9' * 30}/threads/", "/projects/none/"],
)
def test_what_does_not_exist_is_a_404(signed_in, viewer, url):
    response = signed_in(viewer).get(url)
    assert (response.status_code, "There is nothing here" in response.text) == (404, True)


def test_text_from_a_crash_stays_text(signed_in, admin, project):
    markup = '"><em>x</em>'
    stored = on_ios(
        project, f"run{markup}", os=markup, device=markup, app_version=markup, tags={markup: markup}
    )
    triage.comment(stored.issue, markup, admin)
    client, showing_the_text = signed_in(admin), set()
    for url in pages(stored):
        for params in ({}, {"view": "table", "q": markup, "device": markup}):
            response = client.get(url, params)
            assert response.status_code == 200, url
            if not url.endswith(".csv"):
                assert "<em>" not in response.text, url
                if "&lt;em&gt;" in response.text:
                    showing_the_text.add(url)
    # The two fragments show only other issues and other threads, of which there are none.
    others = (".csv", "/similar/", "/threads/")
    assert showing_the_text == {url for url in pages(stored) if not url.endswith(others)}


def test_error_pages_say_what_happened(signed_in, viewer, project):
    assert "A viewer may not do this" in signed_in(viewer).post("/projects/app/triage/").text
    assert "That form has expired" in Client(enforce_csrf_checks=True).post("/login/").text
    assert "CRASHBOARD_URL" in Client().get("/login/", headers={"host": "not a host"}).text
    assert "server’s log" in render_to_string("500.html")
