"""Exceptions, hangs and memory kills in the list, on their pages, and in the API."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from crashboard.digests.mail.entries import describe
from crashboard.digests.mail.sections import Item
from crashboard.display.log_rows import log_rows
from ingest.crash import LogLine
from ingest.models import Crash
from tests.support import java_app
from tests.support import sentry_events as events
from tests.support.builds import add_builds
from tests.support.crashes import crash, tombstone
from tests.support.pages import words

CRUMBS = [
    {"timestamp": "2026-06-15T09:59:48.250Z", "category": "ui", "message": "<b>Play</b>"},
    {"timestamp": "2026-06-15T09:59:59.750Z", "level": "error", "message": "No track"},
]


@pytest.fixture
def client(signed_in, viewer):
    return signed_in(viewer)


@pytest.fixture
def one_of_each(project):
    reports = {
        "native": tombstone("decode"),
        "exception": events.bare(events.java("com.example.Player.<init>:42")),
        "hang": events.bare(events.anr(*events.java_frames("com.example.Db.open:12"))),
        "memory": events.bare(events.watchdog()),
    }
    return {kind: crash(project, report) for kind, report in reports.items()}


@pytest.fixture
def logged(project):
    return crash(project, events.bare(events.watchdog() | {"breadcrumbs": {"values": CRUMBS}}))


def card(client, stored):
    """Return the words of the crash's own part of its page."""
    page = client.get(f"/crashes/{stored.pk}/").text
    section = page.partition('id="crash">')[2].partition("</section>")[0]
    return words(section)


def test_a_list_of_native_issues_says_nothing_of_kinds(project, client):
    crash(project, tombstone("decode"))
    page = client.get("/projects/app/").text
    assert "facet-kind" not in page
    assert "badge kind" not in page


def test_the_list_marks_and_filters_each_kind(one_of_each, client, with_token):
    page = client.get("/projects/app/")
    assert page.text.count("badge kind") == 3
    (menu,) = [menu for menu in page.context["menus"] if menu.title == "Kind"]
    for choice, (kind, stored) in zip(menu.choices, one_of_each.items(), strict=True):
        rows = client.get("/projects/app/", {"q": choice.query}).context["rows"]
        assert [row.issue.pk for row in rows] == [stored.issue_id]
        found = with_token("read").get(
            "/api/v1/projects/app/issues/", {"q": f"-kind:{kind.upper()}"}
        )
        assert {issue["kind"] for issue in found.json()["results"]} == one_of_each.keys() - {kind}


def test_an_unknown_kind_is_refused_with_the_known_ones(one_of_each, client):
    page = client.get("/projects/app/", {"q": "kind:anr"})
    assert "kind: takes native, exception, hang, memory" in page.text


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("\tat com.example.Player.<init>(Player.kt:42)", "Player.<init>"),
        ("at com.example.Player.<init>(Unknown Source) is:open", "Player.<init>"),
        ("at addToCart (address at index.android.bundle:1:200)", "addToCart"),
        ("#0      Cart.add (package:shop/cart.dart:1:5)", "Cart.add"),
    ],
)
def test_a_pasted_line_of_a_stack_trace_finds_its_issue(project, client, line, title):
    crash(project, events.bare(events.java("com.example.Player.<init>:42")))
    crash(project, events.bare(events.script("addToCart")))
    crash(project, events.bare(events.script("Cart.add", platform="dart")))
    (row,) = client.get("/projects/app/", {"q": line}).context["rows"]
    assert title in row.issue.title


def test_mail_and_the_terminal_name_the_kind(one_of_each, tmp_path, capsys):
    entries = describe([Item(stored.issue) for stored in one_of_each.values()])
    assert [entry.kind for entry in entries] == ["", "Exception", "Hang", "Memory kill"]

    (tmp_path / "event.json").write_bytes(events.bare(events.watchdog()))
    call_command("symbolicate", str(tmp_path / "event.json"))
    printed = capsys.readouterr().out
    assert "Memory kill, WatchdogTermination" in printed
    assert "there is no stack" in printed


def test_each_kind_has_its_own_words(one_of_each, client):
    said = {kind: card(client, stored) for kind, stored in one_of_each.items()}
    assert "Crashed thread" in said["native"]
    assert "Throwing thread" in said["exception"]
    assert "com.example.Player.<init> signature line 42" in said["exception"]
    assert "Blocked thread" in said["hang"]
    assert "there is no stack" in said["memory"]
    assert "thread" not in said["memory"]
    for kind in ("exception", "hang", "memory"):
        for word in ("Registers", "Address", "Missing builds", "unnamed", "Fault"):
            assert word not in said[kind]


def test_an_obfuscated_stack_asks_for_its_mapping(project, client):
    said = card(client, crash(project, java_app.event()))
    assert "a.a.a no mapping" in said
    assert "mapping.txt" in said
    assert "Rethrown as: a.d: The queue stopped" in said
    assert "no build" not in said


def test_an_inlined_java_call_without_a_file_shows_its_line(project, client, tmp_path):
    mapping = tmp_path / java_app.NAME
    mapping.write_text(re.sub(r".*Preconditions.kt.*\n", "", java_app.MAPPING.read_text()))
    add_builds(mapping)
    said = card(client, crash(project, java_app.event()))
    assert "com.example.Checks.require inlined line 11" in said


def test_a_javascript_stack_says_that_source_maps_are_not_applied(project, client):
    event = events.script("addToCart", (None, "app:///main.jsbundle"))
    said = card(client, crash(project, events.bare(event)))
    assert "(anonymous) main.jsbundle:1" in said
    assert "Source maps are not applied" in said


def test_each_javascript_crash_shows_its_own_column(project, client):
    for column in (53211, 7):
        event = events.script("addToCart")
        event["exception"]["values"][0]["stacktrace"]["frames"][0]["colno"] = column
        said = card(client, crash(project, events.bare(event)))
        assert f"index.android.bundle:1:{column}" in said


def test_breadcrumbs_are_text_and_timed_from_the_crash(logged, client):
    assert "Log before the crash 2 lines" in card(client, logged)
    fragment = client.get(f"/crashes/{logged.pk}/log/").text
    assert "<b>" not in fragment
    shown = words(fragment).replace("\N{MINUS SIGN}", "-")
    assert shown == "-12.0 s ui <b>Play</b> -0.5 s error No track"


@pytest.mark.parametrize(
    ("seconds", "offset"),
    [(-0.01, "0.0 s"), (2, "+2.0 s"), (-90, "-1.5 min"), (-7200, "-2.0 h"), (-864_000, "-10.0 d")],
)
def test_a_breadcrumbs_distance_takes_a_fitting_unit(seconds, offset):
    moment = datetime(2026, 6, 15, tzinfo=UTC)
    log = [LogLine("timed", moment + timedelta(seconds=seconds)), LogLine("untimed")]
    shown = [row.offset.replace("\N{MINUS SIGN}", "-") for row in log_rows(log, moment)]
    assert shown == [offset, ""]


def test_the_api_gives_one_crashs_log(logged, one_of_each, with_token):
    api = with_token("read")
    assert api.get(f"/api/v1/crashes/{logged.pk}/").json()["log"][1] == {
        "time": "2026-06-15T09:59:59.750000Z",
        "level": "error",
        "category": None,
        "text": "No track",
        "in_crashed_thread": None,
    }
    java = api.get(f"/api/v1/crashes/{one_of_each['exception'].pk}/").json()
    assert (java["kind"], java["log"], java["frames"][0]["language"]) == ("exception", [], "java")


def test_lists_and_pages_read_no_upload(logged, client, with_token):
    api = with_token("read")
    with CaptureQueriesContext(connection) as queries:
        (listed,) = api.get(f"/api/v1/issues/{logged.issue_id}/crashes/").json()["results"]
        assert client.get(f"/issues/{logged.issue_id}/").status_code == 200
    assert "log" not in listed
    assert not [query for query in queries if '"compressed"' in query["sql"]]


def test_a_pruned_log_is_told_from_an_empty_one(logged, client, with_token):
    Crash.objects.update(upload=None)
    assert "pruned by age" in client.get(f"/crashes/{logged.pk}/log/").text
    assert with_token("read").get(f"/api/v1/crashes/{logged.pk}/").json()["log"] is None
