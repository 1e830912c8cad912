"""`crashboard release`, as a CI gate sees it."""

import json
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from crashboard.client import api_client
from crashboard.management import local_release
from tests.support.crashes import backtrace, crash, tombstone
from tests.support.servers import Installation, free_port
from tests.support.sessions import add_sessions
from tests.support.shipped import ship


@pytest.fixture
def release(project, capsys):
    """Run the command in this process, and return its exit code and its output or error."""

    def run(*arguments):
        try:
            call_command("release", "--project", project.slug, *arguments)
        except SystemExit as stop:
            return stop.code, capsys.readouterr().out
        except CommandError as error:
            assert not capsys.readouterr().out
            return error.returncode, str(error)
        return 0, capsys.readouterr().out

    return run


@pytest.fixture
def day(project):
    """The day on which 2.0 had a crash in 200 sessions."""
    day = timezone.now().date() - timedelta(2)
    add_sessions(project, "2.0", day, 100_000, crashed=500)
    return day


@pytest.mark.parametrize(
    ("sessions", "crashed", "verdict", "exit_code"),
    [
        (100_000, 2000, "worse", 1),
        (100_000, 500, "same", 0),
        (100_000, 100, "better", 0),
        (10, 0, "unknown", 3),
    ],
)
def test_the_exit_code_is_the_verdict(project, release, day, sessions, crashed, verdict, exit_code):
    add_sessions(project, "2.1", day, sessions, crashed)
    code, text = release("v2.1")
    assert (code, text.splitlines()[0]) == (exit_code, f"2.1 against 2.0: {verdict}")
    code, text = release("2.1", "--json")
    assert (code, json.loads(text)["verdict"]) == (exit_code, verdict)


def test_it_prints_figures_issues_and_libraries(project, release, day):
    add_sessions(project, "2.1", day, 100_000, crashed=2000)
    issue = crash(project, backtrace("decode"), app_version="2.1", install="a").issue
    ship("2.0", "libapp-1")
    ship("2.1", "libapp-2")
    assert {
        "1 crash, 1 installation affected",
        "98.00% crash-free, of 100,000 sessions",
        "50.0% adoption",
        "  2.0: sessions 100,000; crashed sessions 500, of which 500 compared",
        f"  {issue.short_id}  {issue.title} (1 crash)",
        "Changed libraries: libapp.so",
    } <= set(release("2.1")[1].splitlines())


def test_a_share_is_not_called_a_rate_and_a_title_cannot_control_the_terminal(project, release):
    crash(project, backtrace("decode"), app_version="2.1")
    project.issues.update(title="\x1b[2J\n::error::")
    code, text = release("2.1")
    assert code == 3
    assert "100.0% of the project's crashes: a share, not a rate" in text
    assert r"\x1b[2J\n::error::" in text


def test_a_release_with_only_builds_is_unknown(release, day):
    ship("2.1", "libapp-1")
    assert release("2.1")[0] == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["21"], "no crash, session or build of release '21'"),
        ([""], "VERSION is empty"),
        (["2.0", "--against", ""], "--against is empty"),
        (["2.0", "--against", "1.9"], "release '1.9'"),
        (["2.0", "--against", "v2.0"], "with itself"),
        (["2.0", "--project", "ap"], "There is no project 'ap'"),
        (["2.0", "--url", ""], "--url is empty"),
        (["2.0", "--url", "localhost"], "--url must look like"),
        (["2.0", "--url", "http://127.0.0.1:{port}"], "Cannot reach"),
    ],
)
def test_an_error_is_no_verdict(release, day, monkeypatch, arguments, cause):
    monkeypatch.setenv("CRASHBOARD_TOKEN", "any")
    monkeypatch.setattr(api_client, "ATTEMPTS", 1)
    code, text = release(*(argument.format(port=free_port()) for argument in arguments))
    assert code == 2
    assert cause in text


def test_a_bug_or_a_bad_setting_is_no_verdict(release, monkeypatch, tmp_path):
    monkeypatch.setattr(local_release, "report_on", None)
    assert release("2.0")[0] == 2
    broken = Installation(tmp_path, CRASHBOARD_MAX_UPLOAD_BYTES="many")
    assert broken.attempt("release", "2.0").returncode == 2


def test_a_server_gives_the_same_answer_and_needs_no_installation(site, tmp_path):
    version = "pr/7 #a?b%"
    site.upload(tombstone("decode"), app_version=version)
    token = site.api.headers["Authorization"].removeprefix("Bearer ")
    ci = Installation(tmp_path, CRASHBOARD_DATA=str(tmp_path / "data"), CRASHBOARD_TOKEN=token)
    arguments = ("release", version, "--project", site.slug)

    local = site.server.attempt(*arguments)
    remote = ci.attempt(*arguments, f"--url={site.server.url}")
    assert (remote.returncode, remote.stdout) == (local.returncode, local.stdout)
    assert local.stdout.startswith(f"{version}: unknown\n")
    assert not (tmp_path / "data").exists()

    ci.env["CRASHBOARD_TOKEN"] = "revoked"
    refused = ci.attempt(*arguments, "--url", site.server.url)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "The token is unknown" in refused.stderr
