"""Following a function across a rename, with real builds as the evidence."""

import pytest

from ingest.formats import read
from ingest.grouping import sign_stack
from ingest.grouping.matching import Basis, Grouper, compare, outline_of
from ingest.resolution import resolve
from symbols.base.errors import OutageError
from symbols.lookup.folder_catalog import FolderCatalog
from tests.support.crashes import backtrace, tombstone
from tests.support.renamed_engine import compiled, crash_in

RELEASES = {
    "first": {"space": "acme"},
    "deeper": {"space": "acme::rt"},
    "other namespace": {"space": "zenith"},
    "other class": {"space": "acme", "name": "Runner"},
    "other file": {"space": "acme::npu", "file": "npu.cpp"},
    "both": {"space": "acme::v2", "sibling": "acme"},
    "first, no lines": {"space": "acme", "flags": "-g0"},
    "deeper, no lines": {"space": "acme::rt", "flags": "-g0"},
}


@pytest.fixture(scope="module")
def catalog():
    with FolderCatalog(compiled(**options) for options in RELEASES.values()) as catalog:
        yield catalog


def crash(release, method, **facts):
    return crash_in(compiled(**RELEASES[release]), method, **facts)


def outline(text, catalog):
    resolved = resolve(read(text.encode()).crashes[0], catalog)
    return outline_of(sign_stack(resolved))


def likeness(new_text, old_text, catalog):
    return compare(outline(new_text, catalog), outline(old_text, catalog), catalog)


@pytest.mark.parametrize(
    "releases",
    [
        ("first", "deeper"),
        ("first", "other namespace"),
        ("first", "other class"),
        ("first, no lines", "deeper, no lines"),
    ],
    ids=str,
)
def test_each_bug_is_followed_in_either_order_and_stays_apart_from_its_neighbour(catalog, releases):
    texts = [crash(release, method) for release in releases for method in ("bind", "read")]
    for order in (texts, texts[::-1]):
        grouper = Grouper(catalog)
        placed = [grouper.add(text, outline(text, catalog)) for text in order]
        assert [each.issue for each in placed] == [1, 2, 1, 2]
        assert placed[-1].match.likeness.basis is Basis.RENAMED


def test_the_reason_names_both_functions_and_their_file(catalog):
    found = likeness(crash("deeper", "read"), crash("first", "read"), catalog)
    assert "acme::Session::read and acme::rt::Session::read" in found.reason
    assert "engine.cpp" in found.reason
    assert found.pairs == ((0, 0), (1, 1))


@pytest.mark.parametrize("method", ["bind", "read"])
def test_a_name_that_is_still_there_was_not_renamed(catalog, method):
    texts = crash("both", method, space="acme::v2"), crash("first", method)
    for pair in (texts, texts[::-1]):
        found = likeness(*pair, catalog)
        assert (found.may_join, found.is_worth_suggesting) == (False, False)


def test_a_namesake_in_another_source_file_is_another_function(catalog):
    assert not likeness(crash("other file", "read"), crash("first", "read"), catalog).may_join


def test_the_new_build_alone_proves_a_move_but_not_that_another_class_is_the_same(catalog):
    old = backtrace("acme::Session<int>::read(int*)", "acme::invoke()", module="libengine.so")
    assert likeness(crash("deeper", "read"), old, catalog).may_join
    assert not likeness(crash("other class", "read"), old, catalog).may_join


def test_the_old_build_alone_cannot_show_that_its_name_is_gone(catalog):
    new = backtrace("acme::v2::Session::read()", "acme::v2::invoke()", module="libengine.so")
    found = likeness(new, crash("first", "read"), catalog)
    assert (found.may_join, found.is_worth_suggesting) == (False, True)


def test_without_builds_a_move_is_only_suggested(catalog):
    old = backtrace("acme::Session::read()", "acme::invoke()")
    found = likeness(backtrace("acme::rt::Session::read()", "acme::rt::invoke()"), old, catalog)
    assert (found.basis, found.may_join, found.is_worth_suggesting) == (Basis.RENAMED, False, True)
    assert "No stored build" in found.reason


def test_the_reason_names_the_crashes_own_function_and_not_its_error_helper(catalog):
    def failed(space):
        return backtrace(f"{space}::check_failed()", f"{space}::Session::read()", "main")

    found = likeness(failed("acme::rt"), failed("acme"), catalog)
    assert "if acme::Session::read was renamed acme::rt::Session::read" in found.reason


def test_an_outage_of_the_builds_leaves_a_suggestion(catalog):
    class Unreachable:
        def image(self, build_id):
            raise OutageError("The storage does not answer.")

    outlines = [outline(crash(release, "read"), catalog) for release in ("deeper", "first")]
    found = compare(*outlines, Unreachable())
    assert (found.may_join, found.is_worth_suggesting) == (False, True)


@pytest.mark.parametrize(("error", "is_same"), [("ShapeError", True), ("TypeError", False)])
def test_a_message_may_differ_by_the_rename_and_by_nothing_else(catalog, error, is_same):
    def abort(space, error):
        return tombstone(
            "0000000000001000  /apex/com.android.runtime/lib64/bionic/libc.so (abort+164)",
            f"{space}::Session::read()",
            f"{space}::invoke()",
            signal="6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------",
            message=f"terminating due to uncaught exception of type {space}::{error}",
        )

    found = likeness(abort("acme::rt", error), abort("acme", "ShapeError"), catalog)
    assert (found.basis is Basis.RENAMED) == is_same
