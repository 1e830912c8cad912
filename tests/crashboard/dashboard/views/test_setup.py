"""The set-up page: the DSN, each platform's steps, and what has arrived."""

import html
import re

import pytest
from django.utils import timezone

from crashboard.dashboard.presenters.public_address import address_warnings
from crashboard.dashboard.views.setup import PLATFORMS
from crashboard.sentry import dsns
from crashboard.sentry.discards import LABELS, Reason
from crashboard.sentry.models import Discard, Dsn
from tests.support import crashy
from tests.support.crashes import add_build

PAGE = "/projects/app/setup/"


def snippets(response):
    """Return each snippet as it is shown, after checking that its button copies just that."""
    steps = response.text.partition('id="steps"')[2]
    shown = re.findall(r"<pre>(?P<code>.*?)</pre>", steps, re.DOTALL)
    assert shown == re.findall(r'data-copy="(?P<code>[^"]*)"', steps)
    return [html.unescape(code) for code in shown]


def poll(client, page):
    return client.get(
        html.unescape(re.search(r'hx-get="(?P<url>[^"]*arrivals[^"]*)', page.text)[1])
    )


@pytest.mark.parametrize("by_os", ["", "1"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_each_platform_gets_the_projects_key_and_address(
    project, member, signed_in, settings, platform, by_os
):
    settings.CRASHBOARD_URL = "https://crashes.example.com"
    page = signed_in(member).get(PAGE, {"platform": platform, "by_os": by_os})

    code, dsn = "\n".join(snippets(page)), dsns.current(project)
    if platform == "crashpad":
        assert dsn.minidump_url() in code
    elif by_os:
        assert f"https://{dsn.key}@crashes.example.com/os/" in code
    else:
        assert f"https://{dsn.key}@crashes.example.com/{project.pk}" in code
    assert not re.search(r"\{\{|\{%|&\w+;", code)
    assert 'id="address"' not in page.text


def test_code_with_angle_brackets_is_shown_as_text(project, member, signed_in):
    page = signed_in(member).get(PAGE, {"platform": "../no such"})
    assert "<meta-data" not in page.text
    assert snippets(page)[1].startswith('<meta-data android:name="io.sentry.dsn"\n    android:')


def test_the_page_says_that_source_maps_are_not_applied(project, member, signed_in):
    page = signed_in(member).get(PAGE, {"platform": "react-native"})
    assert "Source maps are not applied" in page.text


def test_a_member_sees_the_dsn_and_only_an_admin_can_change_it(project, member, admin, signed_in):
    old, new = dsns.current(project), dsns.rotate(project)
    seen = signed_in(member).get(PAGE).text
    assert new.url() in seen
    assert old.key[:8] in seen
    assert "/dsns/" not in seen

    offered = re.findall(r'action="[^"]*/dsns/(?P<rest>[^"]*)', signed_in(admin).get(PAGE).text)
    assert offered == [f"{new.pk}/rotate/", f"{old.pk}/revoke/"]


def test_a_rotation_sent_twice_makes_one_dsn(project, admin, signed_in):
    client, old = signed_in(admin), dsns.current(project)
    for _ in range(2):
        page = client.post(f"/projects/app/dsns/{old.pk}/rotate/", follow=True)
    assert "already replaced" in page.text
    assert old.url() not in page.text
    assert Dsn.objects.count() == 2
    assert list(dsns.earlier(project)) == [old]


def test_only_a_replaced_dsn_of_this_project_is_revoked(project, other_project, admin, signed_in):
    client, old, new = signed_in(admin), dsns.current(project), dsns.rotate(project)
    assert client.post(f"/projects/other/dsns/{old.pk}/revoke/").status_code == 404
    refusal = client.post(f"/projects/app/dsns/{new.pk}/revoke/", follow=True)
    assert "Rotate it first" in refusal.text
    assert not Dsn.objects.exclude(revoked_at=None)

    page = client.post(f"/projects/app/dsns/{old.pk}/revoke/", follow=True)
    assert Dsn.objects.exclude(revoked_at=None).get() == old
    assert old.key[:8] not in page.text


def test_the_poll_answers_only_when_something_has_arrived(project, member, signed_in):
    client = signed_in(member)
    page = client.get(PAGE)
    assert "Waiting for the first event" in page.text
    assert poll(client, page).status_code == 204

    Dsn.objects.update(first_session_at=timezone.now())
    page = poll(client, page)
    assert "the DSN works" in page.text

    add_build(crashy.STRIPPED)
    page = poll(client, page)
    assert "First build received" in page.text
    assert poll(client, page).status_code == 204


@pytest.mark.parametrize("reason", Reason)
def test_what_was_discarded_is_counted(project, other_project, member, signed_in, reason):
    today = timezone.now().date()
    Discard.objects.create(project=project, day=today, reason=reason, count=1234)
    client = signed_in(member)
    page = html.unescape(client.get(PAGE).text)
    assert LABELS[reason] in page
    assert "1,234" in page
    assert "1,234" not in client.get("/projects/other/setup/").text


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("http://127.0.0.1:8000", ["No phone"]),
        ("https://localhost", ["No phone"]),
        ("http://crashes.localhost.:8000", ["No phone"]),
        ("http://[::1]:8000", ["No phone"]),
        ("http://0.0.0.0:8000", ["No phone"]),
        ("http://192.168.1.20:8000", ["own network", "plain HTTP"]),
        ("https://100.64.0.7", ["own network"]),
        ("https://buildbox", ["own network"]),
        ("https://Mac-mini.local", ["own network"]),
        ("http://crashes.example.com", ["plain HTTP"]),
        ("https://localhost.example.com", []),
    ],
)
def test_an_address_that_phones_cannot_use_gets_a_warning(url, expected):
    for words, warning in zip(expected, address_warnings(url), strict=True):
        assert words in warning


def test_the_empty_list_offers_pasting_and_then_the_set_up(project, member, viewer, signed_in):
    offers = signed_in(member).get("/projects/app/").text.partition("No crashes in")[2]
    assert offers.index("/projects/app/paste/") < offers.index(PAGE)
    assert PAGE not in signed_in(viewer).get("/projects/app/").text


def test_the_link_for_a_token_chooses_its_scope(project, admin, signed_in):
    client = signed_in(admin)
    link = re.search(r'href="(?P<url>[^"]*)">Create a token', client.get(PAGE).text)["url"]
    form = client.get(html.unescape(link)).context["form"]
    assert (form["scopes"].value(), form["project"].value()) == (["symbols"], "app")
