from datetime import UTC, datetime

import pytest

from ingest.crash import LogLine
from tests.ingest.formats.samples import only
from tests.support.sentry_events import bare, ndk, watchdog

TIME = datetime(2026, 6, 15, 10, 0, 0, 250_000, tzinfo=UTC)


def read(**fields):
    return only(bare(ndk(**fields)))


def test_android_s_facts():
    crash = read(environment="beta", event_id="57A00CBA-488A-49EF-0EBA-4E3B17218B3A")

    assert (crash.os_name, crash.os_version, crash.os_build) == ("Android", "15", "AP3A.240905.015")
    assert (crash.device, crash.arch, crash.emulator) == ("Pixel 9", "arm64", False)
    assert (crash.process, crash.app_version) == ("com.example.app", "1.2.0")
    assert crash.tags == {"environment": "beta"}
    assert crash.identity == "57a00cba488a49ef0eba4e3b17218b3a"


def test_apple_s_facts():
    crash = only(bare(watchdog()))

    assert (crash.os_name, crash.os_version, crash.os_build) == ("iOS", "26.4", "23E5207q")
    assert (crash.beta, crash.device, crash.process) == (True, "iPhone16,2", "Crashy")


@pytest.mark.parametrize(
    ("os", "expected"),
    [
        (
            {"raw_description": "Android OS 13 / API-33 (TP1A.220624.014/S908)"},
            ("Android", "13", "TP1A.220624.014"),
        ),
        ({"raw_description": "iOS 17.2"}, ("iOS", "17.2", None)),
        ({"name": "Android", "version": "Baklava"}, ("Android", None, None)),
    ],
)
def test_other_spellings_of_an_os(os, expected):
    crash = read(contexts={"os": os})

    assert (crash.os_name, crash.os_version, crash.os_build) == expected


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        ("2026-06-15T10:00:00.25", TIME),
        ("2026-06-15T12:00:00.25+02:00", TIME),
        (TIME.timestamp(), TIME),
        (1e300, None),
        ("0001-01-01T00:00:00+01:00", None),
        ("soon", None),
    ],
)
def test_times(sent, expected):
    assert read(timestamp=sent).occurred_at == expected


def test_tags_are_bounded_and_the_environment_comes_first():
    tags = read(environment="beta", tags={f"t{n}": "x" * 500 for n in range(500)}).tags

    assert (len(tags), tags["environment"], len(tags["t0"])) == (20, "beta", 100)


def test_tags_may_be_pairs_and_hold_any_plain_value():
    pairs = [["cold", True], ["a:b", 3], ["nested", {}], ["odd"]]

    assert read(tags=pairs).tags == {"cold": "true", "a.b": "3"}


@pytest.mark.parametrize(
    "tag",
    [
        {"user": "ann"},
        {"user.plan": "gold"},
        {"userId": "7"},
        {"customer_id": "7"},
        {"client-ip": "unknown"},
        {"device.name": "A phone"},
        {"contact": "bob@example.com"},
        {"peer": "203.0.113.7:443"},
        {"peer": "2001:db8::7"},
        {"owner": "by Ann King"},
        {"who": "id:40417"},
    ],
)
def test_a_tag_about_a_person_is_dropped(tag):
    assert read(tags=tag, user={"id": 40417, "name": "Ann King"}).tags == {}


def test_tags_that_only_look_personal_stay():
    tags = {
        "sdk_version": "1.2.3.4",
        "user_type": "paid",
        "iphone": "yes",
        "zip": "on",
        "at": "10:02:11",
        "op": "ink::add",
        "package": "ink@1.2.0",
    }

    assert read(tags=tags).tags == tags


def test_of_the_user_only_the_installation_is_taken():
    user = {"id": "install-7", "email": "ann@example.com", "ip_address": "203.0.113.7"}

    crash = read(user=user, contexts={"device": {"name": "Ann's phone"}}, server_name="anns-mac")

    assert crash.install == "install-7"
    assert not any(word in repr(crash).lower() for word in ("ann", "203.0"))


def test_the_device_s_id_outlasts_a_login():
    assert read(user={"id": "ann"}, contexts={"device": {"id": "install-7"}}).install == "install-7"


def test_breadcrumbs_are_the_log_in_the_order_of_time():
    later = {"timestamp": TIME.timestamp() + 1, "type": "default", "message": "paid"}
    earlier = {"timestamp": TIME.isoformat(), "category": "http", "level": "info"}
    earlier["data"] = {"url": "/cart", "status_code": 500, "headers": {}}

    log = read(breadcrumbs={"values": [later, earlier, "junk"]}).log

    assert log[0] == LogLine("url=/cart status_code=500", TIME, "info", "http")
    assert [(line.text, line.category) for line in log[1:]] == [("paid", None)]


def test_only_the_latest_breadcrumbs_are_kept():
    log = read(breadcrumbs=[{"message": str(number)} for number in range(300)]).log

    assert (len(log), log[-1].text) == (200, "299")
