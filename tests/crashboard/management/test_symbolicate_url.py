"""`crashboard symbolicate --url`. All but one test call it in this process, which is faster."""

import io
import json
import subprocess

import pytest
from django.core.management import CommandError, call_command

from crashboard.client import api_client
from tests.support import crashy, needs, sanitizers
from tests.support.alike import alike
from tests.support.crashes import tombstone
from tests.support.receiver import Answer, Receiver
from tests.support.servers import Installation, free_port


@pytest.fixture
def ask(site, tmp_path, monkeypatch):
    """Write each text to a file, and return what the command prints for them."""
    monkeypatch.setenv("CRASHBOARD_TOKEN", site.api.headers["Authorization"].split()[1])

    def run(*texts, as_json=False):
        files = [tmp_path / f"{number}.txt" for number in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text)
        out = io.StringIO()
        options = {"url": site.server.url, "project": site.slug, "json": as_json}
        call_command("symbolicate", *files, **options, stdout=out)
        return json.loads(out.getvalue()) if as_json else out.getvalue()

    return run


def test_a_projects_read_token_needs_no_project_and_no_installation(site, tmp_path):
    site.upload_build(crashy.UNSTRIPPED)
    site.upload(crashy.tombstone(pid=1))
    (issue,) = site.issues()
    site.api.patch(f"issues/{issue['id']}/", json={"resolved_in": "2.1"})
    token = site.server.run("token", "--scope", "read", "--project", site.slug)
    shell = Installation(tmp_path, CRASHBOARD_DATA=str(tmp_path / "data"), CRASHBOARD_TOKEN=token)
    (tmp_path / "notes.txt").write_text("No crash.")

    arguments = ("symbolicate", "--url", site.server.url, "-", "notes.txt")
    result = shell.attempt(*arguments, input=crashy.tombstone(pid=2))
    assert (result.returncode, result.stderr) == (1, "")
    assert crashy.STACK[0][0] in result.stdout
    assert f"with the same signature: {issue['short_id']} {issue['title']}\n" in result.stdout
    assert "Resolved, fixed in 2.1, 1 crash," in result.stdout
    assert issue["url"] in result.stdout
    assert "notes.txt: No native crash" in result.stdout
    assert not (tmp_path / "data").exists()


def test_the_project_is_named_if_the_token_covers_several(site, tmp_path, monkeypatch):
    monkeypatch.setenv("CRASHBOARD_TOKEN", site.server.run("token", "--scope", "read"))
    file, err = tmp_path / "crash.txt", io.StringIO()
    file.write_text(tombstone("decode"))
    call_command("symbolicate", file, url=site.server.url, stdout=io.StringIO(), stderr=err)
    assert err.getvalue().startswith("Asking the project default.")
    assert site.slug in err.getvalue()


def test_real_runs_of_asan_and_lldb_find_their_issues(site, ask, tmp_path):
    programs = sanitizers.Programs(tmp_path)
    (stored,) = site.upload(programs.report("asan", "use-after-free"))["crashes"]
    again = ask(programs.report("asan", "use-after-free"), as_json=True)[0]["crashes"][0]
    assert (again["seen"]["relation"], again["issue"]) == ("same", stored["issue"])
    assert [stack["frames"] != [] for stack in again["heap_stacks"]] == [True, True]

    plain = tmp_path / "plain"
    subprocess.run([needs.program("clang-16"), "-g", sanitizers.SOURCE, "-o", plain], check=True)
    steps = ("-o", "settings set target.disable-aslr false", "-o", "run", "-k", "bt", "-k", "quit")
    command = [needs.program("lldb-16"), "--batch", *steps, plain, "null"]
    session = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    if "SIGSEGV" not in session.stdout:
        needs.unavailable(f"lldb cannot run a program here: {session.stderr[-300:]}")
    (stored,) = site.upload(programs.report("asan", "null"))["crashes"]
    assert ask(session.stdout, as_json=True)[0]["crashes"][0]["issue"] == stored["issue"]


def test_json_only_adds_to_that_of_a_local_run(ask, tmp_path):
    (remote,) = ask(tombstone("xnn_run", "play", message="Out of range"), as_json=True)
    out = io.StringIO()
    call_command("symbolicate", remote["file"], json=True, stdout=out)
    assert remote["crashes"][0].pop("seen")["relation"] == "new"
    assert remote["crashes"][0].pop("issue") is None
    assert [remote] == json.loads(out.getvalue())


def test_groups_span_files_as_the_servers_issues_would(site, ask):
    site.upload(tombstone("render"))
    texts = (alike(0), tombstone("render"), alike(1), tombstone("other"), tombstone("render"))
    assert [entry["crashes"][0]["group"] for entry in ask(*texts, as_json=True)] == [1, 2, 1, 3, 2]
    site.turn_joining_off()
    assert [entry["crashes"][0]["group"] for entry in ask(*texts, as_json=True)] == [1, 2, 3, 4, 2]


def test_text_tells_joined_from_similar_from_new_and_stays_text(site, ask):
    (stored,) = site.upload(alike(0))["crashes"]
    site.api.patch(f"issues/{stored['issue']}/", json={"resolved_in": "[red]2"})
    text = ask(alike(1), tombstone("other", message="a\x9b2J"))
    assert f"would be joined to: {site.slug.upper()}-1" in text
    assert "fixed in [red]2" in text
    assert "New: no issue" in text
    assert "\x9b" not in text
    site.turn_joining_off()
    assert f"only similar to: {site.slug.upper()}-1" in ask(alike(1))


@pytest.fixture
def error(tmp_path, monkeypatch):
    monkeypatch.setenv("CRASHBOARD_TOKEN", "any")
    monkeypatch.setattr(api_client, "ATTEMPTS", 1)
    (tmp_path / "crash.txt").write_text(tombstone("decode"))

    def run(*arguments):
        with pytest.raises(CommandError) as raised:
            call_command("symbolicate", tmp_path / "crash.txt", *arguments)
        return str(raised.value)

    return run


def test_wrong_options_and_tokens_are_named(error, monkeypatch):
    url = f"http://127.0.0.1:{free_port()}"
    assert "Cannot reach" in error("--url", url)
    assert "--url must look like" in error("--url", "")
    assert "--project needs --url" in error("--project", "app")
    assert "There is no project '../x'" in error("--url", url, "--project", "../x")
    assert "--symbols cannot go with --url" in error("--url", url, "--symbols", ".")
    monkeypatch.delenv("CRASHBOARD_TOKEN")
    assert "Set CRASHBOARD_TOKEN to a token with scope read" in error("--url", url)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer(200, body=b"<html>"), "the address of a Crashboard"),
        (Answer(200, body=b'{"status": "ok"}'), "the address of a Crashboard"),
        (Answer(404, body=b"[]"), "the address of a Crashboard"),
        (Answer(502), "answered 502: Bad Gateway"),
        (Answer(404, body=b'{"detail": "There is no such route. Routes end..."}'), "is older"),
        (Answer(403, body=b'{"detail": "Needs read.\\u001b[2J"}'), r"403: Needs read.\x1b[2J"),
        (Answer(308, {"Location": "/new/api/v1/projects/app/match/"}), "/new. The token is not"),
    ],
)
def test_an_answer_that_is_no_match_is_explained(error, answer, cause):
    with Receiver() as other:
        other.usual_answer = answer
        assert cause in error("--url", f"http://127.0.0.1:{other.port}", "--project", "app")
        assert len(other.requests) == 1
