"""Names on pages, in searches, in the API and in reports."""

import json
import re
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from crashboard.devices.importing import import_list
from crashboard.search import devices
from crashboard.search.crashes import matching_crashes
from crashboard.search.issues import parse_query
from crashboard.upstream.issue_report import build_issue_report
from tests.support import crashes, pasting
from tests.support.devices import as_downloaded, sdk_crash, sdk_event
from tests.support.search import find_issues

IPS = Path(__file__).parents[2] / "fixtures/reports/apple.ips"
PIXEL = 'Google Pixel 9 <span class="device-id">google tokay</span>'
GALAXY = 'Samsung Galaxy S23 Ultra <span class="device-id">SM-S918B</span>'


@pytest.fixture
def listed(project):
    import_list(as_downloaded())


@pytest.fixture
def crash(project, listed):
    """The latest of an issue that has three devices."""
    for device in ("caiman", "unlisted"):
        crashes.crash(project, crashes.tombstone("run", device=device))
    return crashes.crash(project, crashes.tombstone("run", device="tokay"))


def get_with_one_look_up(client, url):
    with CaptureQueriesContext(connection) as queries:
        response = client.get(url)
    assert response.status_code == 200
    for table in ("devices_listeddevice", "devices_devicemaker"):
        assert sum(table in each["sql"] for each in queries) == 1, url
    return response


def test_pages_show_name_and_identifier_with_one_look_up(crash, signed_in, viewer):
    client = signed_in(viewer)
    issue, listing = (reverse(name, args=[crash.issue_id]) for name in ("issue", "issue-crashes"))

    for url in (reverse("crash", args=[crash.pk]), reverse("upload", args=[crash.upload_id])):
        assert PIXEL in get_with_one_look_up(client, url).text
    page = get_with_one_look_up(client, issue).text
    assert page.count(PIXEL) == 2  # among the shares, and the crash's facts
    assert f'href="{listing}?device=google+tokay"' in page
    for url in (issue, listing):
        page = get_with_one_look_up(client, f"{url}?device=google+tokay").text
        assert PIXEL in page
        assert '<span class="chip truncate">Google Pixel 9 (google tokay)</span>' in page
    menu = get_with_one_look_up(client, reverse("issues", args=["app"])).text
    assert PIXEL in menu
    assert "device%3A%22google+tokay%22" in menu


def test_a_name_stays_text(project, signed_in, viewer):
    import_list(as_downloaded("<i>,<b>Pixel,tokay,<u>"))
    named = sdk_crash(project, "<u>")
    sdk_crash(project, "<s>")

    page = signed_in(viewer).get(reverse("issue", args=[named.issue_id])).text

    assert '&lt;i&gt; &lt;b&gt;Pixel <span class="device-id">&lt;u&gt;</span>' in page
    assert "<s>" not in page


def test_the_preview_names_a_device_that_was_never_stored(listed, signed_in, member):
    def preview(model):
        event = sdk_event(model, manufacturer="samsung").decode()
        return pasting.preview(signed_in(member), text=event)

    assert GALAXY in preview("SM-S918B")
    assert "Samsung SM-X999" in preview("SM-X999")


@pytest.mark.parametrize("odd", ["\0", "\ud800", "%_'"], ids=["NUL", "surrogate", "SQL"])
def test_the_preview_takes_any_device(listed, signed_in, member, odd):
    ips = json.loads(IPS.read_text().partition("\n")[2]) | {"modelCode": f"Odd{odd}Model"}

    for text in (json.dumps(ips), sdk_event(f"Odd{odd}Model").decode()):
        assert "<dt>Device</dt><dd>Odd" in pasting.preview(signed_in(member), text=text)


def test_the_api_keeps_the_device_and_adds_its_name(crash, with_token):
    url = f"/api/v1/issues/{crash.issue_id}/crashes/"

    results = get_with_one_look_up(with_token("read"), url).json()["results"]

    assert {each["device"]: each["device_name"] for each in results} == {
        "google tokay": "Google Pixel 9",
        "google caiman": "Google Pixel 9 Pro",
        "google unlisted": "google unlisted",
    }


def test_a_crash_that_is_only_matched_gets_its_name_from_the_list(listed, with_token):
    answer = with_token("read").post(
        "/api/v1/projects/app/match/", crashes.tombstone("run"), content_type="text/plain"
    )

    assert answer.json()["crashes"][0]["device_name"] == "Google Pixel 9"


def test_an_upstream_report_has_both(crash):
    report = build_issue_report(crash.issue).report

    assert "Device: Google Pixel 9 (google tokay) arm64" in report
    assert "Google Pixel 9 Pro (google caiman): 1\n" in report
    assert "google unlisted: 1\n" in report


def test_symbolicate_names_devices_without_a_database(tmp_path):
    files = [tmp_path / "apple.json", tmp_path / "android.json"]
    files[0].write_bytes(sdk_event("iPhone18,1"))
    files[1].write_bytes(sdk_event("SM-S918B", manufacturer="samsung"))
    out, text = StringIO(), StringIO()

    call_command("symbolicate", "--json", *files, stdout=out)
    call_command("symbolicate", *files, stdout=text)

    assert ", iPhone 17 Pro (iPhone18,1)," in text.getvalue()
    assert ", Samsung SM-S918B," in text.getvalue()
    found = [entry["crashes"][0] for entry in json.loads(out.getvalue())]
    assert [(each["device"], each["device_name"]) for each in found] == [
        ("iPhone18,1", "iPhone 17 Pro"),
        ("SM-S918B", "Samsung SM-S918B"),
    ]


SEARCHES = {
    'device:"iPhone 17 Pro"': {"iPhone18,1"},
    'device:"iphone 17*"': {"iPhone18,1", "iPhone18,2"},
    'device:"iPhone 17 Pro (iPhone18,1)"': {"iPhone18,1"},
    'device:"iPhone SE"': {"iPhone14,6"},
    "device:iPhone18,2": {"iPhone18,2"},
    'device:"Galaxy S23 Ultra"': {"SM-S918B", "SM-S918U"},
    'device:"Samsung Galaxy S23 Ultra"': {"SM-S918B", "SM-S918U"},
    'device:"Galaxy S23"': set(),
    "device:SM-S918U": {"SM-S918U"},
    'device:"Pixel 9"': {"google tokay"},
    "device:oneplus": {"CPH2581"},
    "device:galaxy": {"SM-S918B", "SM-S918U"},
    "device:max": {"iPhone18,2"},
    "max": set(),
    '"pro max"': set(),
    "tokay": {"google tokay"},
    "iphone18": {"iPhone18,1", "iPhone18,2"},
    '"iPhone 17 Pro"': {"iPhone18,1"},
    '"galaxy s23 ultra"': {"SM-S918B", "SM-S918U"},
    "device:iphone -device:max": {"iPhone18,1", "iPhone14,6"},
}


@pytest.mark.parametrize("many", [0, 200])
def test_a_search_finds_what_pages_show(project, listed, no_joining, monkeypatch, many):
    monkeypatch.setattr(devices, "MANY_DEVICES", many)
    by_issue = {}
    for letter, model in zip("abcdefg", sorted(set().union(*SEARCHES.values())), strict=True):
        maker = "OnePlus" if model == "CPH2581" else ""
        stored = sdk_crash(project, model, function=f"com.x.Y.{letter}:1", manufacturer=maker)
        by_issue[stored.issue_id] = model

    found = {
        query: {by_issue[each.pk] for each in find_issues(project, query)} for query in SEARCHES
    }

    assert found == SEARCHES


def test_words_that_name_a_device_lead_to_its_filter(project, viewer, signed_in):
    sdk_crash(project, "iPhone18,1")

    def page(query):
        return signed_in(viewer).get(reverse("issues", args=[project.slug]), {"q": query}).text

    assert "?q=is%3Aopen+device%3A%22iPhone+17+Pro%22" in page("is:open iPhone 17 Pro")
    assert "Did you mean" not in page("is:open iPhone 16 Pro")


@pytest.mark.parametrize("page", ["device-names", "repository"])
def test_the_top_bar_marks_a_page_of_settings(project, admin, signed_in, page):
    url = reverse(page, args=[project.slug] if page == "repository" else [])
    assert re.search(r"<a [^>]*aria-current[^>]*>Settings", signed_in(admin).get(url).text)


def test_a_search_by_name_selects_the_crashes_on_that_device(crash):
    where, _ = matching_crashes(crash.issue, parse_query('device:"Pixel 9"'))

    assert list(crash.issue.crashes.filter(where)) == [crash]
