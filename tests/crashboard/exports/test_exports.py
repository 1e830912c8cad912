"""A search's issues as CSV and its crashes as JSON lines, from the API and from the list."""

import csv
import gc
import io
import json
from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from crashboard.exports import crashes, issues
from crashboard.exports.spreadsheets import csv_lines
from crashboard.upstream.models import Filing
from ingest.issues import merging, triage
from ingest.maintenance.delete import delete_issue
from ingest.models import Crash
from tests.support import sourced_app
from tests.support.bulk_crashes import add_crashes
from tests.support.crashes import add_build, backtrace, crash, tombstone
from tests.support.suggested import suggestion

pytestmark = pytest.mark.usefixtures("no_joining")


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def lines_of(content):
    return [json.loads(line) for line in content.decode().splitlines()]


@pytest.fixture
def api(with_token):
    return with_token("read")


@pytest.fixture
def export(api, project):
    def get(what, **query):
        return api.get(f"/api/v1/projects/{project.slug}/{what}/export/", query)

    return get


@pytest.fixture
def one_at_a_time(monkeypatch):
    monkeypatch.setattr(issues, "BATCH", 1)
    monkeypatch.setattr(crashes, "BATCH", 1)


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        *[(text, f"'{text}") for text in ("=1+1", "+1", "-[A b]", "@A1", " =1", "\uff1d1")],
        *[(text, f"'{text}") for text in ("1.10", "1e5", "007", "DEC-12", "March 5", "true")],
        *[(text, text) for text in ("", "APP-12", "Décodeur 音", 'f("a", b)', "La/B;", "mark 2")],
        ("\t=1", "' =1"),
        ("\r=1", "' =1"),
        ("a\n=1", "a =1"),
        ('a; "=1', "a;' \"=1"),
    ],
)
def test_cells_stay_text(text, cell):
    assert list(csv.reader([csv_lines([[text, 3]]).decode()])) == [[cell, "3"]]


def test_a_row_describes_its_issue(project, export, member):
    add_crashes(project, "décode", "1.9", date(2026, 6, 1), 2)
    issue = add_crashes(project, "décode", "1.10", date(2026, 6, 2), 1, os=("Android", "16"))
    triage.assign(issue, member, None)
    triage.set_status(issue, "resolved", None, resolved_in="1.10")
    response = export("issues", q="release:1.9")
    content = response.getvalue()
    assert content.startswith(b"\xef\xbb\xbfshort_id,title,")
    assert response["Content-Type"] == "text/csv; charset=utf-8"
    assert response["Content-Disposition"] == f'attachment; filename="{project.slug}-issues.csv"'
    expected = {
        "short_id": issue.short_id,
        "title": "décode",
        "status": "resolved",
        "resolved_in": "'1.10",
        "assignee": "member",
        "count": "3",
        "filtered_count": "2",
        "installs": "",
        "last_seen": "2026-06-02T12:00:00Z",
        "os_versions": "Android 15, Android 16",
    }
    (row,) = rows_of(content)
    assert {name: row[name] for name in expected} == expected


def test_both_follow_the_sort_through_every_batch(project, other_project, export, one_at_a_time):
    crash(other_project, tombstone("elsewhere"))
    many = add_crashes(project, "many", "1.0", date(2026, 6, 1), 2).pk
    recent = add_crashes(project, "recent", "1.0", date(2026, 6, 2), 1).pk
    for sort, order in {"recent": [recent, many, many], "count": [many, many, recent]}.items():
        rows = rows_of(export("issues", sort=sort).getvalue())
        assert [int(row["id"]) for row in rows] == list(dict.fromkeys(order))
        lines = lines_of(export("crashes", sort=sort).getvalue())
        assert [line["issue"] for line in lines] == order


def test_terms_about_a_crash_narrow_the_crashes(project, export):
    def store(*frames, os="15", day=1, message=None, **metadata):
        text = tombstone(*frames, os=os, at=f"2026-06-0{day} 10:00:00+0000", message=message)
        return crash(project, text, **metadata)

    stack = [f"step{number}" for number in range(12)]
    old = store(*stack, "from_ui", app_version="1.0", tags={"model": "tiny"})
    new = store(*stack, "from_job", os="16", day=2, app_version="2.0")
    other = store("mix", os="16", day=3, app_version="1.0")
    first, second = (store("check", message=f"bad size {size}", day=4) for size in (4711, 4712))
    assert old.issue == new.issue
    assert first.trace == second.trace
    Filing.objects.create(
        issue=new.issue, reference="1", fixed_in_os="Android", fixed_in_version="16"
    )
    for query, expected in {
        "os_version:16": [new, other],
        "os_version:16 app_version:1.0": [other],
        "release:2.0": [new],
        "since:2026-06-02 until:2026-06-03": [new, other],
        "tag:model:tiny": [old],
        "from_job": [new],
        "step3": [old, new],
        "4711": [first],
        "is:past-fix": [new],
        "os:android kind:native signal:segv module:libapp mix": [other],
        f"{old.issue.short_id} device:tokay": [old, new],
        "-os_version:16": [first, second],
        "is:resolved": [],
    }.items():
        found = {line["id"] for line in lines_of(export("crashes", q=query).getvalue())}
        assert found == {each.pk for each in expected}, query


def test_a_line_is_the_crash_that_the_api_lists(project, api, export):
    stack = ("decode", "___lldb_unnamed_symbol7", "main")
    first, moved = (crash(project, backtrace(*stack, slide=slide)) for slide in (0, 0x4000))
    assert first.trace == moved.trace
    other = crash(project, tombstone("mix", message="a\u2028b\x85c"), tags={"é": "音"})
    suggestion(other, first)
    listed = []
    for issue_id in (first.issue_id, other.issue_id):
        listed += api.get(f"/api/v1/issues/{issue_id}/crashes/").json()["results"]
    content = export("crashes").getvalue()
    assert content.isascii()
    assert lines_of(content) == listed


def test_frames_link_to_their_source_and_hold_none_of_it(project, export, tmp_path):
    app = sourced_app.build(tmp_path)
    add_build(app.library)
    sourced_app.connect(project, app)
    for _ in range(2):
        crash(project, app.crash(*sourced_app.IN_OWN_HEADER))
    content = export("crashes").getvalue()
    first, second = (line["frames"] for line in lines_of(content))
    assert first == second
    assert first[0]["inlined"][0]["source"]["url"] == sourced_app.url_of("return values[index]")
    assert first[1]["source"]["url"] == sourced_app.url_of("return score(input")
    assert b"every inner loop" not in content


def test_a_batch_is_freed_without_waiting_for_the_collector(project):
    add_crashes(project, "decode", "1.0", date(2026, 6, 1), 3)
    gc.collect()
    gc.disable()
    try:
        assert next(crashes.as_json_lines(project, "", "", None)).count(b"\n") == 3
        young = [each for generation in (0, 1) for each in gc.get_objects(generation)]
    finally:
        gc.enable()
    assert Crash not in map(type, young)


def test_crashes_with_one_stack_have_their_own_findings(project, export):
    for address in ("0x8", "0x18", "0x8"):
        signal = f"11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr {address}"
        crash(project, tombstone("decode", signal=signal))
    assert project.traces.count() == 1
    first, second, third = (line["findings"] for line in lines_of(export("crashes").getvalue()))
    assert first == third != second


def test_changes_meanwhile_neither_repeat_nor_lose_a_row(project, export, one_at_a_time):
    ignored, merged, resolved, deleted, first = (
        add_crashes(project, f"f{day}", "1.0", date(2026, 6, day), 2) for day in range(1, 6)
    )
    triage.set_status(ignored, "ignored", None)
    expected = Crash.objects.filter(issue__in=[merged, resolved, first]).values_list(
        "pk", flat=True
    )
    expected = sorted(expected)
    table, lines = (iter(export(what, q="is:open")) for what in ("issues", "crashes"))
    table_start, lines_start = next(table) + next(table), next(lines)

    merging.merge(ignored, [merged], None)
    add_crashes(project, "f3", "1.0", date(2026, 6, 9), 1)
    triage.set_status(resolved, "resolved", None)
    delete_issue(deleted)

    rows = rows_of(table_start + b"".join(table))
    assert [int(row["id"]) for row in rows] == [first.pk, resolved.pk, merged.pk]
    assert sorted(line["id"] for line in lines_of(lines_start + b"".join(lines))) == expected


@pytest.mark.parametrize("what", ["issues", "crashes"])
def test_queries_do_not_grow_within_a_batch(project, export, what):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            export(what, q="os:android frame").getvalue()
        return len(captured)

    crash(project, tombstone("frame0"))
    queries()
    with_one = queries()
    for number in range(1, 5):
        crash(project, tombstone(f"frame{number}", device=f"device{number}"))
    assert queries() == with_one


@pytest.mark.parametrize("what", ["issues", "crashes"])
def test_a_bad_search_is_refused_as_json_whatever_is_accepted(project, api, what):
    url = f"/api/v1/projects/{project.slug}/{what}/export/"
    for query in ({"q": "is:nonsense"}, {"q": "since:never"}, {"sort": "size"}):
        response = api.get(url, query, headers={"Accept": "text/csv"})
        assert response.status_code == 400
        assert response.json()["detail"]
    assert api.get(url, headers={"Accept": "text/csv"}).status_code == 200


def test_the_pages_export_what_the_list_shows(project, viewer, signed_in):
    mine, closed = (crash(project, tombstone(name)) for name in ("mine", "closed"))
    triage.set_status(closed.issue, "ignored", None)
    browser, base = signed_in(viewer), f"/projects/{project.slug}/"
    assert (
        f'href="{base}issues.csv?sort=count&amp;q=is%3Aopen"'
        in browser.get(base, {"sort": "count", "page": 1}).text
    )
    assert [row["title"] for row in rows_of(browser.get(f"{base}issues.csv").getvalue())] == [
        "mine"
    ]
    assert len(rows_of(browser.get(f"{base}issues.csv?q=").getvalue())) == 2
    (line,) = lines_of(browser.get(f"{base}crashes.jsonl").getvalue())
    assert (line["id"], line["occurred_at"]) == (mine.pk, "2026-06-15T10:00:00Z")
    refused = browser.get(f"{base}crashes.jsonl?q=is:nonsense")
    assert refused.status_code == 400
    assert "is: takes open" in refused.text
