"""Setting a project's repository, on its page and through the API."""

import pytest

from crashboard.sources import coverage
from crashboard.sources.coverage import SourceFile
from crashboard.sources.models import Repository
from symbols.base.errors import OutageError
from symbols.builds.commits import add_commit
from symbols.models import Build
from tests.support import crashy
from tests.support.crashes import add_build
from tests.support.shipped import june

COMMIT = "9fceb02d0ae598e95dc970b74767f19372d61af8"
HOME = "https://github.com/acme/app"


@pytest.fixture
def page(project):
    return f"/projects/{project.slug}/repository/"


@pytest.fixture
def route(page):
    return f"/api/v1{page}"


def test_a_suggestion_is_previewed_and_taken_with_one_click(signed_in, admin, page):
    client = signed_in(admin)
    assert "once a" in client.get(page).text
    add_build(crashy.UNSTRIPPED)
    add_commit(Build.objects.get(), COMMIT, june(1))
    typed = {"url": "git@github.com:acme/app.git", "prefixes": "/ci"}
    preview = client.post(page, typed | {"preview": 1}).text
    assert 'name="add" value="/src"' in preview
    assert f'href="{HOME}/blob/{COMMIT}/crashy.cpp"' in preview
    assert not Repository.objects.exists()
    saved = client.post(page, typed | {"add": "/src"}, follow=True).text
    assert "1 file of libcrashy.so" in saved
    assert 'name="add"' not in saved
    assert Repository.objects.get().path_prefixes == [("/ci", ""), ("/src", "")]
    client.post(f"{page}remove/")
    assert not Repository.objects.exists()


def test_a_password_is_neither_kept_nor_shown(signed_in, admin, page):
    client = signed_in(admin)
    typed = {"url": "https://kim:s3cret@git.acme.io/a/b.git", "prefixes": "/ci/app"}
    refused = client.post(page, typed).text
    assert ("Choose the kind" in refused, "s3cret" in refused, "/ci/app" in refused) == (True, False, True)  # fmt: skip
    saved = client.post(page, typed | {"kind": "gitlab"}, follow=True).text
    assert ('value="gitlab" selected' in saved, "s3cret" in saved) == (True, False)
    assert Repository.objects.get().url == "https://git.acme.io/a/b"


def test_the_kind_follows_an_address_that_shows_it(signed_in, admin, page):
    saved = signed_in(admin).post(page, {"url": "github.acme.io/a/b"}, follow=True).text
    assert 'value="" selected' in saved


def test_an_outage_takes_only_the_preview(signed_in, admin, api, page, route, monkeypatch):
    def fail(project):
        raise OutageError("The storage is down.")

    monkeypatch.setattr(coverage, "source_files", fail)
    assert "The storage is down." in signed_in(admin).post(page, {"url": HOME}, follow=True).text
    assert Repository.objects.exists()
    api.raise_request_exception = False
    assert api.get(f"{route}suggestions/").status_code == 503


def test_a_project_shows_its_repository(api, route):
    project_route = route.removesuffix("repository/")
    assert api.get(project_route).json()["repository"] is None
    stored = api.put(route, {"url": HOME, "prefixes": ["/ci"]}, "application/json").json()
    assert api.get(project_route).json()["repository"] == stored


def test_the_api_sets_and_suggests(api, route):
    add_build(crashy.UNSTRIPPED)
    assert api.get(route).status_code == 404
    (suggested,) = api.get(f"{route}suggestions/").json()["results"]
    assert suggested == {
        "path": "/src",
        "files": 1,
        "libraries": ["libcrashy.so"],
        "example_path": "crashy.cpp",
        "example_url": None,
    }
    sent = {"url": f"{HOME}.git", "prefixes": ["/ci/", {"path": "D:\\ink", "folder": "libs/ink"}]}
    prefixes = [{"path": "/ci", "folder": ""}, {"path": "D:/ink", "folder": "libs/ink"}]
    expected = {"url": HOME, "kind": "github", "prefixes": prefixes}
    assert api.put(route, sent, "application/json").json() == expected
    assert api.put(route, expected, "application/json").json() == api.get(route).json() == expected
    (suggested,) = api.get(f"{route}suggestions/").json()["results"]
    assert suggested["example_url"] == f"{HOME}/blob/HEAD/crashy.cpp"
    assert (api.delete(route).status_code, api.delete(route).status_code) == (204, 404)


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"url": "https://kim:s3cret@git.acme.io/a/b"}, "Choose the kind"),
        ({"url": HOME, "kind": "gitea"}, "github, gitlab"),
        ({"url": HOME, "prefixes": "/ci"}, "list"),
        ({"url": HOME, "prefixes": [7]}, "dictionary"),
        ({"url": HOME, "prefixes": [{"path": "/ci", "folder": ".."}]}, "no folder inside"),
    ],
)
def test_the_api_names_what_is_wrong(api, route, sent, cause):
    answer = api.put(route, sent, "application/json")
    assert (answer.status_code, cause in answer.json()["detail"]) == (400, True)
    assert "s3cret" not in answer.text


def test_only_the_apps_own_files_are_suggested():
    own = "/home/runner/work/app/app"
    named = [
        f"{own}/core/a.cpp",
        f"{own}/core/b.cpp",
        f"{own}/.cxx/Release/_deps/fmt-src/format.cc",
        "/Users/kim/app/core/a.cpp",
        "/opt/sdk/ndk/27.0.1/toolchains/llvm/prebuilt/sysroot/usr/include/c++/v1/vector",
        "/Applications/Xcode_26.app/Contents/Developer/SDKs/iPhoneOS.sdk/usr/include/math.h",
        "/home/runner/.cargo/registry/src/index.crates.io-6f17d22bba15001f/log-0.4.1/src/lib.rs",
        "/opt/vcpkg/buildtrees/libpng/src/png.c",
        "out/llvm-project/libcxx/src/string.cpp",
        "/<compiler-generated>",
    ]
    files = [SourceFile(path, "libapp.so", None) for path in named]
    found = coverage.suggestions(Repository(url=HOME, kind="github"), files)
    assert [(each.prefix.path, each.files) for each in found] == [(own, 2), ("/Users/kim/app", 1)]
