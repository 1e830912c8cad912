import json
import subprocess
import sys

import pytest

from tests.support import crashy, java_app, needs, runaway_names
from tests.support.crashes import tombstone
from tests.support.renamed_engine import compiled, crash_in
from tests.support.servers import CRASHBOARD, Installation


@pytest.fixture
def shell(tmp_path):
    return Installation(tmp_path, CRASHBOARD_DATA=str(tmp_path / "unused"))


def test_json_has_an_entry_for_each_file_and_needs_no_installation(shell):
    (shell.data / "notes.txt").write_text("No crash.")
    arguments = ("--json", "--symbols", crashy.UNSTRIPPED, "notes.txt", "-", "absent.txt")
    result = shell.attempt("symbolicate", *arguments, input=crashy.tombstone())

    notes, piped, absent = json.loads(result.stdout)
    assert result.returncode == 1
    assert (notes["file"], notes["crashes"]) == ("notes.txt", [])
    assert "No native crash" in notes["detail"]
    assert "No such file" in absent["detail"]
    assert piped["detail"] is None
    frames = piped["crashes"][0]["frames"]
    assert [(f["function"], f["line"]) for f in frames] == [call[:2] for call in crashy.STACK]
    assert not (shell.data / "unused").exists()


def test_json_gives_the_release_that_a_report_states(shell):
    stating = tombstone("decode").replace("ABI:", "App version: 'v2.1 (7)'\nABI:")
    result = shell.attempt("symbolicate", "--json", "-", input=stating + tombstone("render"))
    crashes = json.loads(result.stdout)[0]["crashes"]
    versions = [(crash["app_version"], crash["app_versions"]) for crash in crashes]
    assert versions == [("2.1 (7)", ["2.1"]), (None, [])]


def test_text_shows_stack_findings_and_owner_and_stays_text(shell):
    text = tombstone("xnn_run[bold]", "play", message="a\x07b\x9b2J")
    result = shell.attempt("symbolicate", "-", input=text)
    assert result.returncode == 0
    assert "* #0   libapp.so  xnn_run[bold] + 8" in result.stdout
    assert "null pointer" in result.stdout
    assert "Owner: XNNPACK" in result.stdout
    assert not {"\x07", "\x9b"} & set(result.stdout)


def test_names_that_expand_without_end_stay_mangled_beside_the_others(shell):
    text = tombstone(*runaway_names.NAMES.values(), "_Z4loadv")
    (entry,) = json.loads(shell.attempt("symbolicate", "--json", "-", input=text).stdout)
    functions = [frame["function"] for frame in entry["crashes"][0]["frames"]]
    assert functions == [*runaway_names.NAMES.values(), "load()"]


def test_a_file_full_of_such_names_is_refused(shell):
    text = tombstone(*(runaway_names.cxx(36, f"f{number}") for number in range(500)))
    result = shell.attempt("symbolicate", "-", input=text)
    assert result.returncode == 1
    assert "mangled names take more than" in result.stdout


def test_the_score_passes_on_the_corpus_and_the_cases_together():
    folders = [needs.corpus(), needs.corpus("../cases/reports")]
    score = [sys.executable, needs.corpus("score.py")]
    command = [*score, "--command", CRASHBOARD, "--corpus", *folders]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_times_are_in_utc_whatever_the_zone_of_the_machine(tmp_path):
    shell = Installation(tmp_path, TZ="Asia/Tokyo")
    text = tombstone("decode", at="2026-06-15 12:00:00+0200")
    (entry,) = json.loads(shell.attempt("symbolicate", "--json", "-", input=text).stdout)
    assert entry["crashes"][0]["occurred_at"] == "2026-06-15T10:00:00Z"


def test_a_folder_may_hold_symbol_files_and_mappings(shell):
    (shell.data / "symbols").mkdir()
    (shell.data / "symbols" / "libcrashy.so.sym").write_bytes(crashy.symbol_file(without=b"INFO"))
    (shell.data / "symbols" / java_app.NAME).write_bytes(java_app.MAPPING.read_bytes())
    (shell.data / "native.txt").write_text(crashy.tombstone())
    (shell.data / "java.json").write_text(java_app.event())
    output = shell.run("symbolicate", "--json", "--symbols", "symbols", "native.txt", "java.json")
    stacks = [entry["crashes"][0]["frames"] for entry in json.loads(output)]
    functions = [[frame["function"] for frame in frames] for frames in stacks]
    assert functions == [crashy.FUNCTIONS, java_app.FUNCTIONS]


def test_crashes_that_a_server_would_put_in_one_issue_share_a_group(shell):
    old, new = compiled("acme"), compiled("acme::rt")
    (shell.data / "old.txt").write_text(crash_in(old, "bind") + crash_in(old, "read"))
    (shell.data / "new.txt").write_text(crash_in(new, "read"))
    arguments = ("symbolicate", "--symbols", old, "--symbols", new, "old.txt", "new.txt")

    entries = json.loads(shell.attempt(*arguments, "--json").stdout)
    assert [[crash["group"] for crash in entry["crashes"]] for entry in entries] == [[1, 2], [2]]
    summary = shell.attempt(*arguments).stdout.partition("3 crashes in 2 groups\n")[2]
    *_, heading, first, second, reason = summary.splitlines()
    assert (heading, first, second) == (
        "  Group 2: acme::Session::read",
        "    old.txt, crash 2",
        "    new.txt",
    )
    assert "renamed" in reason
