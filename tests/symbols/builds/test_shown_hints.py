"""Hints reach every place that shows a stack, and never pass for a name."""

import json
from dataclasses import replace
from importlib import import_module

import pytest
from django.apps import apps

from crashboard.upstream.reports.content import MAX_ROWS, Report
from ingest import grouping
from ingest.crash import Frame, Hint, HintKind
from ingest.models import Crash
from symbols.binaries.indexer import process
from symbols.builds import reindex
from symbols.models import BuildFile, Reindexing, Revision
from tests.support import pasting, vendor_code
from tests.support.crashes import add_build, crash, settle, tombstone
from tests.support.servers import Installation
from tests.symbols import oracle

STACK = ("acme::Conv<float>::run", "acme::silent", "acme::pad", "acme_run")
TOP_HINTS = [
    {"kind": "function", "text": "virtual int acme::Conv<float>::run(int) [T = float]"},
    {"kind": "file", "text": "/home/ada/acme/src/conv.cc"},
    {"kind": "class", "text": "acme::Conv<float>"},
]
IN_A_LINE = "function acme::Conv::run, file conv.cc, class acme::Conv<float>"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return vendor_code.elf(tmp_path_factory.mktemp("acme"))


@pytest.fixture
def stored(project, library):
    add_build(library.stripped)
    return crash(project, library.tombstone(*STACK))


def hint_counts():
    return [len(frame.hints) for frame in Crash.objects.get().report.frames]


def test_the_api_gives_hints_and_no_name(stored, with_token):
    frames = with_token("admin").get(f"/api/v1/crashes/{stored.pk}/").json()["frames"]
    assert [frame["function"] for frame in frames] == [None, None, None, "acme_run"]
    assert [frame["hints"] for frame in frames] == [TOP_HINTS, [], TOP_HINTS[1:2], []]


def test_they_change_neither_signature_nor_title(stored):
    resolved = stored.report
    without = replace(resolved, frames=[replace(frame, hints=()) for frame in resolved.frames])
    rules = grouping.Rules.default()
    assert grouping.sign(resolved, rules) == grouping.sign(without, rules)


def test_pages_show_them_as_text_and_say_what_they_are(stored, library, signed_in, admin):
    client = signed_in(admin)
    issue = client.get(f"/issues/{stored.issue_id}/", follow=True).text
    for page in (issue, pasting.preview(client, text=library.tombstone(*STACK, pid=7))):
        assert "class <i>acme::Conv&lt;float&gt;</i>" in page
        assert "evidence, not names" in page
        assert "<float>" not in page


@pytest.mark.parametrize("text", ["conv.cc", "acme::Conv::run", "Conv<float>"])
def test_a_search_finds_them(stored, project, with_token, text):
    crash(project, tombstone("other"))
    found = with_token("admin").get("/api/v1/projects/app/issues/", {"q": text}).json()
    assert [issue["id"] for issue in found["results"]] == [stored.issue_id]


def test_the_upstream_report_marks_them_and_names_no_folder(stored):
    document = Report(stored.report, "Crash").document()
    assert f"### Hints for unnamed frames\n\n```text\n#00 {IN_A_LINE}\n#02 file conv.cc" in document
    assert "evidence, not names" in document
    assert "ada" not in document


def test_the_upstream_report_bounds_and_scrubs_them(stored):
    frame = Frame("libacme.so", hints=(Hint(HintKind.CLASS, f"ada@example.com {'x' * 900}"),))
    document = Report(replace(stored.report, frames=[frame] * 50), "Crash").document()
    lines = [line for line in document.splitlines() if " class " in line]
    assert len(lines) == MAX_ROWS
    assert all("<email>" in line and len(line) < 150 for line in lines)


def test_symbolicate(library, tmp_path):
    (tmp_path / "crash.txt").write_text(library.tombstone(*STACK))
    command = ("symbolicate", tmp_path / "crash.txt", "--symbols", library.stripped)
    installation = Installation(tmp_path / "data")
    assert f"hints: {IN_A_LINE}" in installation.run(*command)
    (answer,) = json.loads(installation.run(*command, "--json"))
    assert answer["crashes"][0]["frames"][0]["hints"] == TOP_HINTS


def test_a_frame_that_a_tombstone_names_by_the_nearest_export(project, library):
    add_build(library.stripped)
    before = "acme::Plugin::load"
    distance = library.first_call("acme::Private::load") - library.starts[before]
    text = library.tombstone("acme::Private::load")
    text = text.replace("libacme.so", f"libacme.so ({before}(int)+{distance})")
    (frame,) = crash(project, text).report.frames
    assert frame.hints == (Hint(HintKind.CLASS, "acme::Private"),)


def test_a_frame_that_the_report_names_rightly_has_none(project, library):
    add_build(library.stripped)
    text = library.tombstone("acme::pad").replace("libacme.so", "libacme.so (acme::pad(int)+8)")
    crash(project, text)
    assert hint_counts() == [0]


def test_an_inferred_build_gives_them(project, library):
    add_build(library.stripped)
    crash(project, library.tombstone(*STACK, "acme::crop", "acme::two_files", build_id=None))
    assert hint_counts() == [3, 0, 1, 0, 1, 0]


def test_symbols_replace_them(stored, library):
    add_build(library.unstripped)
    assert hint_counts() == [0, 0, 0, 0]


def test_they_stay_where_a_file_with_symbols_lacks_the_name(stored, library, tmp_path):
    partial = ("--strip-symbol=_ZN4acme3padEi", library.unstripped, tmp_path / "partial.so")
    oracle.run("llvm-objcopy", *partial)
    add_build(tmp_path / "partial.so")
    assert hint_counts() == [0, 0, 1, 0]


def test_a_missing_library_is_asked_for_even_stripped(project, library):
    frame = crash(project, library.tombstone(*STACK)).report.frames[0]
    assert frame.reason.endswith("even the stripped file from the APK helps.")


@pytest.fixture
def unscanned(project, library, monkeypatch):
    monkeypatch.setattr(process, "HUGE_CODE_BYTES", 100)
    add_build(library.stripped)
    return crash(project, library.tombstone(*STACK))


def test_a_huge_library_gives_names_at_once_and_hints_later(unscanned):
    assert unscanned.report.frames[-1].function == "acme_run"
    assert hint_counts() == [0, 0, 0, 0]
    assert reindex.reindex_pending() == 1
    settle()
    assert hint_counts() == [3, 0, 1, 0]
    assert Crash.objects.get().issue == unscanned.issue
    assert set(Revision.objects.values_list("number", "last_upload")) == {(2, 1)}


def test_an_upgrade_queues_each_unscanned_file_once(unscanned, library):
    add_build(library.unstripped)
    Reindexing.objects.exclude(file__has_symbols=True).delete()
    import_module("symbols.migrations.0009_scan_stored_code").queue_reindexing(apps, None)
    assert Reindexing.objects.count() == BuildFile.objects.count() == 2
