"""`POST projects/{slug}/match/`: it foretells what an upload would do, and stores nothing."""

import gzip
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from crashboard.api import throttle
from crashboard.web import passes
from ingest.issues import merging, triage
from ingest.uploads import lookup
from tests.support import crashy, minidumps, sites, sourced_app
from tests.support.alike import alike
from tests.support.archives import zipped
from tests.support.crashes import add_build, backtrace, crash, tombstone

ROUTE = "/api/v1/projects/app/match/"


@pytest.fixture
def send(project, with_token):
    reader = with_token("read", project=project)
    return lambda data, **options: reader.post(ROUTE, data, content_type="text/plain", **options)


@pytest.fixture
def match(send):
    def only_crash(data):
        response = send(data)
        assert response.status_code == 200, response.content
        (found,) = response.json()["crashes"]
        return found

    return only_crash


def seen(found):
    issue = found["seen"]["issue"]
    return found["seen"]["relation"], issue and issue["id"]


def everything(folder):
    tables = {}
    for model in apps.get_models(include_auto_created=True):
        tables[model] = list(model._base_manager.order_by("pk").values_list())
    return tables, sorted(Path(folder).rglob("*"))


def test_it_resolves_with_stored_builds_and_names_the_issue(project, match):
    add_build(crashy.UNSTRIPPED)
    stored = crash(project, crashy.tombstone(pid=1))
    triage.set_status(stored.issue, "resolved", None, resolved_in="2.1")

    found = match(crashy.tombstone(pid=2))
    assert [(f["function"], f["line"]) for f in found["frames"]] == [c[:2] for c in crashy.STACK]
    assert seen(found) == ("same", stored.issue_id) == ("same", found["issue"])
    issue = found["seen"]["issue"]
    assert (issue["short_id"], issue["count"], issue["resolved_in"]) == ("APP-1", 1, "2.1")
    assert found["seen"]["stored_crash"] is None
    assert match(crashy.tombstone(pid=1))["seen"]["stored_crash"] == stored.pk


def test_it_changes_no_table_and_no_file(project, send, settings):
    add_build(crashy.UNSTRIPPED)
    stored = crash(project, alike(0, pid=1))
    triage.set_status(stored.issue, "resolved", None)
    crash(project, crashy.tombstone(pid=2))
    send("As on any route, the first request of an hour notes that the token is in use.")
    before = everything(settings.CRASHBOARD_DATA)

    repeat, same, joined, lacks_build = alike(0, pid=1), alike(0), alike(1), alike(2, ["other"])
    for data in (repeat, same, joined, lacks_build, crashy.tombstone(), backtrace("new")):
        assert send(data).status_code == 200
    assert everything(settings.CRASHBOARD_DATA) == before


def test_a_join_is_foretold_and_is_a_suggestion_with_joining_off(project, match):
    issue_id = crash(project, alike(0)).issue_id
    found = match(alike(1))
    assert seen(found) == ("joined", issue_id)
    assert found["seen"]["reason"]
    assert crash(project, alike(1)).issue_id == found["issue"] == issue_id

    project.joins_similar_stacks = False
    project.save(update_fields=["joins_similar_stacks"])
    found = match(alike(2))
    assert (seen(found), found["issue"], found["outline"]) == (("similar", issue_id), None, None)


def test_another_bug_and_another_projects_bug_are_new(project, other_project, match):
    crash(project, tombstone("decode", "play", "main"))
    crash(other_project, tombstone("render", "draw", "main"))
    found = match(tombstone("render", "draw", "main"))
    assert (seen(found), found["issue"]) == (("new", None), None)


def test_another_fault_at_the_same_place_is_only_similar(project, match):
    stack = ("decode", "play", "main")
    stored = crash(project, tombstone(*stack, signal="6 (SIGABRT), code -1", message="No codec"))
    found = match(tombstone(*stack))
    assert (seen(found), found["issue"]) == (("similar", stored.issue_id), None)


def test_a_sanitizers_run_of_a_test_is_similar_to_field_crashes_in_its_function(project, match):
    stored = crash(project, tombstone("gain", "sum", "render", "Java_app_Mixer_run"))
    report = (
        "==1==ERROR: AddressSanitizer: heap-use-after-free on address 0x60 at pc 0x1 bp 0x2 sp 0x3\n"
        "    #0 0x5510 in gain /home/ada/mixer/voice.cc:12:3\n"
        "    #1 0x5520 in VoiceTest_Fades_Test::TestBody() /home/ada/mixer/voice_test.cc:30:5\n"
        "    #2 0x5530 in testing::Test::Run() /home/ada/gtest/gtest.cc:2600:5\n"
    )
    assert seen(match(report)) == ("similar", stored.issue_id)
    assert seen(match(report.replace("gain", "pitch"))) == ("new", None)


def test_a_minidump_is_walked_with_the_stored_builds(project, match):
    dump = minidumps.true_dump("x86_64", "abort")
    for file in dump.builds:
        add_build(file)
    found = match(dump.data)
    assert set(minidumps.CALLERS) <= {frame["function"] for frame in found["frames"]}
    assert found["signature"]["key"] == crash(project, dump.data).signature.key


def test_it_follows_merges_and_splits(project, match):
    merged, survivor = (crash(project, tombstone(name)).issue for name in ("read", "write"))
    merging.merge(survivor, [merged], None)
    assert seen(match(tombstone("read"))) == ("same", survivor.pk)

    rest = sites.store_lines(project, 10, 20)
    split = sites.split_off(rest, ":20")
    assert match(sites.at_line(20, deeper="elsewhere"))["issue"] == split.pk
    assert match(sites.at_line(10, deeper="elsewhere"))["issue"] == rest.pk


def test_it_signs_with_the_projects_patterns(project, match):
    project.skip_patterns = "trace_call"
    project.save(update_fields=["skip_patterns"])
    stored = crash(project, tombstone("decode", "play"))
    found = match(tombstone("trace_call", "decode", "play"))
    assert seen(found) == ("same", stored.issue_id)
    assert found["signed_frames"][0] == 1


def test_frames_have_their_source(project, match, tmp_path):
    app = sourced_app.build(tmp_path)
    add_build(app.library)
    sourced_app.connect(project, app)
    source = match(app.crash(*sourced_app.IN_OWN_HEADER))["frames"][1]["source"]
    assert source["url"] == sourced_app.url_of("return score(input")
    assert any("return score(input" in line for line in source["lines"])


def test_the_file_may_be_packed_or_a_form(project, match, with_token):
    text = tombstone("decode")
    key = match(text)["signature"]["key"]
    assert match(gzip.compress(text.encode()))["signature"]["key"] == key
    assert match(zipped({"a.txt": text, "b.txt": "Nothing"}))["signature"]["key"] == key
    form = {"file": SimpleUploadedFile("a.txt", text.encode())}
    assert with_token("read").post(ROUTE, form).json()["crashes"][0]["signature"]["key"] == key


def test_a_refusal_says_why(send, settings):
    settings.CRASHBOARD_MAX_UPLOAD_BYTES = 100
    for data, status, cause in (
        ("", 400, "is empty"),
        ("Hello", 422, "No native crash"),
        ("x" * 101, 413, "CRASHBOARD_MAX_UPLOAD_BYTES"),
    ):
        response = send(data)
        assert (response.status_code, cause in response.json()["detail"]) == (status, True)


@pytest.mark.parametrize("limit", ["MAX_CRASHES", "MAX_FRAMES"])
def test_it_says_what_it_left_out(send, monkeypatch, limit):
    monkeypatch.setattr(lookup, limit, 2)
    answer = send("".join(tombstone(name) for name in "abc")).json()
    assert len(answer["crashes"]) == 2
    assert "first 2 of its 3 crashes" in answer["detail"]


def test_lookups_have_a_rate_and_a_thread_apart_from_uploads(project, api, settings, monkeypatch):
    monkeypatch.setattr(throttle, "time", SimpleNamespace(time=lambda: 45))
    settings.CRASHBOARD_MAX_LOOKUPS_PER_MINUTE = settings.CRASHBOARD_MAX_UPLOADS_PER_MINUTE = 1
    body = {"data": tombstone("decode"), "content_type": "text/plain"}
    with pytest.raises(passes.NeedsSideLane):
        api.post(ROUTE, **body, **{passes.PROGRESS: passes.Progress()})

    refused = api.post(ROUTE, **body)
    assert (refused.status_code, refused["Retry-After"]) == (429, "15")
    assert "CRASHBOARD_MAX_LOOKUPS_PER_MINUTE" in refused.json()["detail"]
    assert api.post("/api/v1/projects/app/uploads/", **body).status_code == 202


def test_a_token_learns_what_it_may_do(project, with_token, api):
    own = with_token("read", project=project).get("/api/v1/token/").json()
    assert own == {"scopes": ["read"], "project": "app"}
    everywhere = api.get("/api/v1/token/").json()
    assert ("write" in everywhere["scopes"], everywhere["project"]) == (True, None)


def test_a_short_ids_number_leads_to_the_issue_or_its_survivor(project, other_project, api):
    crash(other_project, tombstone("other"))
    merged, survivor = (crash(project, tombstone(name)).issue for name in ("read", "write"))
    merging.merge(survivor, [merged], None)
    assert api.get("/api/v1/projects/app/issues/1/").json()["id"] == survivor.pk
    assert api.get("/api/v1/projects/app/issues/3/").status_code == 404
