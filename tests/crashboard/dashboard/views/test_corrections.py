"""The form that corrects a crash, and what the API still takes."""

import re
from datetime import UTC, datetime

import pytest

from ingest.models import Crash
from tests.support.crashes import assert_counts_agree, backtrace, crash, tombstone


@pytest.fixture
def client(signed_in, member, project):
    return signed_in(member)


@pytest.fixture
def api(with_token):
    return with_token("admin")


def correct(client, stored, **changes):
    """Send the whole form as a browser does, and return its errors."""
    url = f"/crashes/{stored.pk}/correct/"
    response = client.post(url, client.get(url).context["form"].initial | changes)
    return {} if response.status_code == 302 else response.context["form"].errors


def os_of(stored):
    facts = Crash.objects.get(pk=stored.pk).facts
    return f"{facts.os_name} {facts.version_label}".strip()


@pytest.mark.parametrize(
    "zone", ["UTC", "Europe/Berlin", "America/Chicago", "Asia/Kolkata", "Asia/Dubai", "Asia/Kathmandu", "Pacific/Guam"]
)  # fmt: skip
@pytest.mark.parametrize(
    "at", ["2025-06-15 10:00:00", "2025-10-26 00:30:00", "2025-10-26 01:30:00"]
)
def test_it_takes_the_time_that_the_page_prints(client, member, project, zone, at):
    member.timezone = zone
    member.save()
    shown, other = crash(project, tombstone("a", at=f"{at}+0000")), crash(project, tombstone("b"))
    page = client.get(f"/issues/{shown.issue_id}/crashes/").text
    printed = re.search(r">(?P<time>2025-\d\d-\d\d \d\d:[^<]+)<", page)["time"]

    assert (
        client.get(f"/crashes/{shown.pk}/correct/").context["form"]["occurred_at"].value()
        == printed
    )
    assert correct(client, other, occurred_at=printed) == {}
    assert Crash.objects.get(pk=other.pk).occurred_at == shown.occurred_at


@pytest.mark.parametrize(
    ("text", "hour"),
    [
        ("2026-01-10 12:00", 12),
        ("2026-01-10 12:00:00 utc", 12),
        ("2026-01-10 12:00:00 CET", 11),
        ("2026-01-10 12:00:00 CEST", 10),
        ("2026-01-10T12:00:00-03:00", 15),
        ("2026-01-10 12:00:00 Z", 12),
    ],
)
def test_other_spellings_of_a_time(client, member, project, text, hour):
    member.timezone = "Europe/Berlin"
    member.save()
    assert correct(client, crash(project, tombstone("a")), occurred_at=text) == {}
    assert Crash.objects.get().occurred_at == datetime(2026, 1, 10, hour, tzinfo=UTC)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("occurred_at", "noon", "The time must look like"),
        ("occurred_at", "", "The time must look like"),
        ("occurred_at", "2026-01-10 12:00:00 IST", "or end in an offset"),
        ("occurred_at", "9999-12-31 12:00:00 CET", "The time must look like"),
        ("os_name", "x" * 101, "longer than 100"),
        ("os_name", "banana", "“banana” is not a known OS. Enter one of Android, iOS"),
        ("os_version", "9.1.2", "Android has no version 9.1.2"),
        ("os_version", "iOS 21.1", "iOS has no version 21.1"),
        ("os_build", "a\x1bb", "control character"),
        ("app_version", "x" * 101, "longer than 100"),
        ("tags", "gpu", "key:value"),
        ("os_version", "banana", "“banana” is not an OS version"),
        ("os_version", "14 or so", "is not an OS version"),
        ("os_version", "API 99", "is not an OS version"),
        ("os_version", "13 (API 34)", "is not an OS version"),
        ("os_version", "34", "For an API level, enter “API 34”"),
        ("os_version", "26.4", "Android has no version 26.4"),
        ("os_version", "1.2.3.4.5", "Android has no version"),
        ("os_version", "Sonoma", "is a version of macOS, but the OS is Android"),
    ],
)
def test_an_error_stands_at_its_field_in_plain_words(
    client, project, monkeypatch, name, value, words
):
    stored = crash(project, tombstone("a"))
    monkeypatch.setattr("django.utils.timezone.now", lambda: datetime(2026, 7, 1, tzinfo=UTC))
    errors = correct(client, stored, **{name: value})

    assert list(errors) == [name]
    assert words in errors[name][0]
    assert "_" not in errors[name][0]
    assert Crash.objects.get().corrections == {}


@pytest.mark.parametrize(
    ("text", "stored_as"),
    [
        ("API 34", "Android 14"),
        ("api level 34", "Android 14"),
        ("android-34", "Android 14"),
        ("SDK 27", "Android 8.1.0"),
        ("14.0", "Android 14"),
        ("Android 14.0.0", "Android 14"),
        ("14 (API 34)", "Android 14"),
        ("8.1", "Android 8.1.0"),
        ("7", "Android 7.0"),
        ("7.1.2", "Android 7.1.2"),
        ("12L", "Android 12"),
        ("baklava", "Android Baklava"),
        ("Upside Down Cake", "Android UpsideDownCake"),
        ("Baklava beta 2", "Android Baklava beta 2"),
        ("iOS 14.0", "iOS 14.0"),
        ("iOS 26.5 RC", "iOS 26.5"),
        ("iOS 26.5 RC 2 (23F77)", "iOS 26.5"),
        ("macOS Big Sur", "macOS Big Sur"),
        ("macOS 26.3.1 (a)", "macOS 26.3.1"),
        ("", "Android"),
    ],
)
def test_a_version_is_stored_as_its_os_writes_it(client, api, project, text, stored_as):
    by_form, by_api = crash(project, tombstone("a")), crash(project, tombstone("a"))

    assert correct(client, by_form, os_version=text) == {}
    api.patch(f"/api/v1/crashes/{by_api.pk}/", {"os_version": text}, "application/json")

    assert os_of(by_form) == os_of(by_api) == stored_as
    assert_counts_agree(project)


@pytest.mark.parametrize(("text", "label"), [("26", "26.0"), ("iOS 26 beta 2", "26.0 beta 2")])
def test_a_major_version_of_apples_is_its_first_release(client, project, text, label):
    stored = crash(project, backtrace("a"))
    assert correct(client, stored, os_version=text) == {}
    assert os_of(stored) == f"iOS {label}"


def test_an_os_that_came_through_the_api_can_be_entered(client, api, project):
    by_form, by_api = crash(project, backtrace("a")), crash(project, backtrace("a"))
    api.patch(f"/api/v1/crashes/{by_api.pk}/", {"os_name": "HarmonyOS"}, "application/json")
    assert correct(client, by_form, os_name="harmonyos") == {}
    assert os_of(by_form) == os_of(by_api) == "HarmonyOS"


def test_the_os_and_its_version_must_agree(client, project):
    stored = crash(project, backtrace("a"), os_version="iOS 26.4")
    assert "but the OS is iOS" in correct(client, stored, os_version="API 34")["os_version"][0]
    assert "os_version" in correct(client, stored, os_name="tvOS", os_version="Android 14")
    assert correct(client, stored, os_name="android", os_version="API 34") == {}
    assert os_of(stored) == "Android 14"
    assert correct(client, stored, os_name="Linux", os_version="6.1.0-13-amd64") == {}
    assert os_of(stored) == "Linux 6.1.0-13-amd64"


@pytest.mark.parametrize("text", ["26.5", "iOS 26.5.0"])
def test_a_beta_mark_can_be_taken_off(client, project, text):
    stored = crash(project, backtrace("a"), os_version="26.5 beta 4")
    assert correct(client, stored, os_version=text) == {}
    assert os_of(stored) == "iOS 26.5"


@pytest.mark.parametrize("text", ["banana", "API 99", "34", "14 or so"])
def test_the_api_takes_what_the_form_refuses(client, api, project, text):
    patched = crash(project, tombstone("a"))
    api.patch(f"/api/v1/crashes/{patched.pk}/", {"os_version": text}, "application/json")
    uploaded = crash(project, tombstone("a", os="unknown"), os_version=text)

    assert os_of(patched) == os_of(uploaded) == f"Android {text}"
    assert correct(client, patched, device="Pixel") == {}


@pytest.mark.parametrize("text", ["14", "14.0", "API 34"])
def test_the_api_finds_a_version_by_the_spelling_that_it_was_sent_in(api, project, text):
    sent = crash(project, tombstone("a", os="unknown"), os_version=text)
    crash(project, tombstone("a", os="unknown"), os_version="15")
    found = api.get(f"/api/v1/issues/{sent.issue_id}/crashes/", {"os_version": text}).json()
    assert [(each["id"], each["os_version"]) for each in found["results"]] == [(sent.pk, "14")]


def test_a_refused_suggestion_shows_the_other_fields_as_they_are(client, project):
    stored = crash(project, backtrace("a"), device="iPad")
    form = client.post(f"/crashes/{stored.pk}/correct/", {"os_version": "banana"}).context["form"]
    assert (list(form.errors), form["device"].value()) == (["os_version"], "iPad")
