import html
import re

import pytest

from crashboard.sources.models import Repository
from crashboard.upstream.issue_owners import of_projects, owners_of
from crashboard.upstream.issue_report import build_issue_report
from crashboard.upstream.models import OwnTracker
from ingest.crash import Addressing, Crash, Frame
from tests.support.crashes import crash, tombstone

INK = "0000000000001000  /data/app/lib/arm64/libink.so (draw+8)"


@pytest.fixture
def issue(project):
    return crash(project, tombstone(INK)).issue


def record(client, issue, name="libink.so"):
    return client.post(f"/issues/{issue.pk}/upstream/own-code/", {"name": name}, follow=True)


def test_one_click_makes_it_the_apps_and_another_undoes_that(
    issue, other_project, admin, signed_in
):
    client = signed_in(admin)
    assert "libink.so now counts as your app" in record(client, issue).text
    assert owners_of(issue)[0].name == "Your app"
    assert owners_of(crash(other_project, tombstone(INK)).issue)[0].kind == "unidentified"

    settings = client.get("/projects/app/trackers/").text
    client.post(re.search(r'action="([^"]*own-code[^"]*)"', settings)[1])
    assert owners_of(issue)[0].name == "libink.so (unidentified)"


def test_only_what_the_issue_shows_can_be_recorded(project, issue, admin, signed_in):
    assert "no longer unidentified" in record(signed_in(admin), issue, "libother.so").text
    assert not project.own_code.exists()


def test_only_an_admin_is_offered_the_choice(issue, admin, member, signed_in):
    for page in (f"/issues/{issue.pk}/", f"/issues/{issue.pk}/upstream/"):
        assert "This is our code" in signed_in(admin).get(page).text
        assert "This is our code" not in signed_in(member).get(page).text


def test_someone_elses_code_fills_in_the_library_form(issue, admin, signed_in):
    client = signed_in(admin)
    page = client.get(f"/issues/{issue.pk}/").text
    link = html.unescape(re.search(r'href="([^"]*)">It is someone', page)[1])
    form = client.get(link).context["form"]
    fields = {field.name: field.value() or "" for field in form}
    client.post(link, fields | {"tracker_url": "https://github.com/zed/ink"})
    (owner,) = owners_of(issue)
    assert (owner.name, owner.tracker.url) == ("libink.so", "https://github.com/zed/ink")


def test_an_unlisted_package_can_be_given_a_tracker(project, admin, signed_in):
    stack = "* frame #0: 0x1000 Shop`-[Pen draw] at /a/node_modules/@acme/pen/Pen.m:4"
    issue = crash(project, f"* thread #1, stop reason = signal SIGABRT\n  {stack}\n").issue
    client = signed_in(admin)
    page = client.get(f"/issues/{issue.pk}/").text
    assert "This is our code" in page
    link = html.unescape(re.search(r'href="([^"]*)">Set its tracker', page)[1])
    fields = {field.name: field.value() or "" for field in client.get(link).context["form"]}
    saved = client.post(link, fields | {"tracker_url": "https://github.com/zed/pen"}, follow=True)
    assert "No stored stack" not in saved.text
    (owner,) = owners_of(issue)
    assert (owner.name, owner.tracker.url) == ("@acme/pen", "https://github.com/zed/pen")


def test_unidentified_code_links_to_the_projects_tracker(project, issue):
    OwnTracker.objects.create(project=project, tracker_url="https://github.com/us/app")
    (target,) = build_issue_report(issue).targets
    assert target.url.startswith("https://github.com/us/app/issues/new?")


@pytest.mark.parametrize(
    ("prefix", "file", "owner"),
    [
        ("/ci/shop", "/ci/shop/engine/pen.cpp", "Your app"),
        ("/home/runner/work/shop/shop", "/home/runner/work/shop/shop/pen.cpp", "Your app"),
        ("/ci/shop", "/ci/other/pen.cpp", "libink.so (unidentified)"),
        ("/ci/shop", "/ci/shop/third_party/ink/pen.cpp", "ink"),
        ("/ci/shop", "/ci/shop/vendor/pen.cpp", "libink.so (unidentified)"),
        (".", "engine/pen.cpp", "libink.so (unidentified)"),
    ],
)
def test_source_in_the_projects_repository_is_the_apps(project, other_project, prefix, file, owner):
    Repository.objects.create(project=project, kind="github", prefixes=[{"path": prefix}])
    frames = [Frame(module="libink.so", function="draw", file=file, line=7)]
    report = Crash("tombstone", Addressing.LOADED, frames=frames)
    owners = of_projects([project.pk, other_project.pk])

    assert owners[project.pk].chain(report)[0].name == owner
    assert owners[other_project.pk].chain(report)[0].name != "Your app"
