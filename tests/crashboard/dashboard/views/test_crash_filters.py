import html
import re

import pytest

from crashboard.upstream.models import Filing
from ingest.models import Crash
from tests.support.dated_crashes import on_android, on_ios


@pytest.fixture
def client(signed_in, member):
    return signed_in(member)


def link(response, pattern):
    """Return the address of the first link whose attributes match."""
    tags = re.findall(r"<a [^>]*>", response.text)
    tag = next(tag for tag in tags if re.search(pattern, tag))
    href = re.search(r'href="(?P<url>[^"#]*)', tag)
    return href and html.unescape(href["url"])


def open_hit(client, query):
    return client.get(link(client.get("/projects/app/", {"q": query}), 'class="title'))


def walk_older(client, page):
    visited = [page.context["crash"]]
    while url := link(page, 'id="older"'):
        page = client.get(url)
        visited.append(page.context["crash"])
    return visited


def test_a_hit_opens_a_crash_that_matches_and_older_keeps_to_them(client, project):
    def odd(ago):
        tags = {"Model": "tiny"}
        frames = ("decode", "0000000000002000  /system/lib64/libodd.so (odd::draw(int, char)+4)")
        return on_android(
            project, *frames, ago=ago, os="14", device="a52q", app_version="2.1", tags=tags
        )

    first, _, second = odd(5), on_android(project, "decode", ago=4), odd(3)
    on_android(project, "decode", tags={"other": "model:tiny"})
    for query in (
        "os_version:14",
        "first_on:14",
        "is:open os:android device:a52q",
        "device:a52q device:absent",
        "a52q",
        "app_version:2.*",
        "tag:model",
        "tag:model:TINY",
        "module:libodd",
        "decode odd::draw(int, char)",
    ):
        assert walk_older(client, open_hit(client, query)) == [second, first], query


def test_a_hit_on_a_value_in_the_message_opens_the_crash_with_that_value(client, project):
    first = on_android(project, "decode", message="index 4217 is out of range", ago=1)
    second = on_android(project, "decode", message="index 9 is out of range")
    assert walk_older(client, open_hit(client, '"index 4217"')) == [first]
    assert walk_older(client, open_hit(client, '"out of range"')) == [second, first]


def test_a_hit_on_a_beta_or_a_fix_opens_a_crash_on_that_version(client, project):
    fourth = on_ios(project, "predict", os="26.5 beta 4", ago=2)
    on_ios(project, "predict", os="26.5 beta 1", ago=1)
    on_ios(project, "predict", os="26.4")
    assert walk_older(client, open_hit(client, 'os_version:"iOS 26.5 beta 4"')) == [fourth]
    assert not client.get("/projects/app/", {"q": 'os_version:"26.5 beta 2"'}).context["rows"]
    Filing.objects.create(
        issue=fourth.issue, reference="FB1234567", fixed_in_os="iOS", fixed_in_version="26.5 beta 2"
    )
    page = client.get(f"/issues/{fourth.issue_id}/", {"q": "is:past-fix"})
    assert "iOS 26.5 beta 4 (1)" in page.text
    assert walk_older(client, page) == [fourth]


@pytest.mark.parametrize("query", ["decode", "#1", "is:new -device:absent", "module:libapp"])
def test_what_holds_for_the_whole_issue_filters_nothing(client, project, query):
    crashes = [on_android(project, "decode", ago=ago) for ago in (0, 1)]
    page = open_hit(client, query)
    assert walk_older(client, page) == crashes
    assert 'id="crash-filter"' not in page.text


def test_terms_that_only_different_crashes_meet_are_pointed_out(client, project):
    older = on_android(project, "decode", os="14", ago=1)
    latest = on_android(project, "decode", device="a52q")
    page = open_hit(client, "os_version:14 device:a52q")
    assert "No stored crash matches all of" in page.text
    assert walk_older(client, page) == [latest, older]
    assert "The filter is ignored" in client.get(f"/crashes/{older.pk}/?since=soon").text


def test_the_filter_of_a_list_of_crashes_goes_along(client, project):
    crashes = [on_android(project, "decode", os=os, ago=n) for n, os in enumerate(["15", "14"] * 2)]
    listed = client.get(f"/issues/{crashes[0].issue_id}/crashes/?os=Android&version=14")
    page = client.get(link(listed, 'href="/crashes/'))
    assert walk_older(client, page) == [crashes[1], crashes[3]]
    assert link(page, 'id="newer"') is None


def test_correcting_an_older_crash_returns_to_it_and_its_filter(client, project):
    older = on_android(project, "decode", os="14", ago=1)
    on_android(project, "decode")
    url = link(open_hit(client, "os_version:14"), "/correct/")
    page = client.post(url, {"device": "Pixel 9"}, follow=True)
    assert Crash.objects.get(pk=older.pk).environment.device == "Pixel 9"
    assert (page.context["crash"], page.context["selection"].filters) == (older, ["os_version:14"])
