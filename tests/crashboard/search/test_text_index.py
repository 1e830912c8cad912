"""The index of free text rules issues out, and never changes what a search finds."""

import pytest
from django.core.management.sql import emit_pre_migrate_signal
from django.db import connection
from django.db.migrations import Migration

from crashboard import installation
from crashboard.search import text_index
from ingest.models import Issue, Trace
from tests.support.dated_crashes import on_android
from tests.support.search import find_issues

FOUND = {
    "PLAYER::tick": "decode",
    "ayer": "decode",
    "-ayer": "mix render",
    "zeppelin": "",
    "-zeppelin": "decode mix render",
    "libapp": "decode mix render",
    "ix": "mix",
    "sigabrt": "mix",
    "SIGABR": "",
    "100%": "mix",
    "1%full": "",
    "ring_buffer": "mix",
    "rin__buffer": "",
    '"is ""100%"" full"': "mix",
    r"c:\temp\ring": "mix",
    "ÜBERGRÖßE": "render",
    "größe": "render",
    "描画中": "render",
    "NOT AND": "",
    # Its trigrams are all in one stack, but not in this order.
    "abcde": "",
}


@pytest.fixture
def issues(project, no_joining):
    abort = "6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------"
    message = r'c:\temp\ring_buffer is "100%" full'
    return {
        on_android(project, "decode", "media::Player::tick()", "abcd", "bcde").issue_id: "decode",
        on_android(project, "mix", signal=abort, message=message).issue_id: "mix",
        on_android(project, "render", "Übergröße", "描画中です").issue_id: "render",
    }


def found(project, issues, query):
    return " ".join(sorted(issues[issue.pk] for issue in find_issues(project, query)))


def candidates(issues, text):
    return " ".join(sorted(issues[i.pk] for i in Issue.objects.filter(text_index.may_hold(text))))


def test_a_search_finds_the_same_with_the_index_and_without(project, issues):
    assert {query: found(project, issues, query) for query in FOUND} == FOUND
    text_index.drop()
    assert {query: found(project, issues, query) for query in FOUND} == FOUND


def test_it_rules_issues_out_unless_the_word_is_common(project, issues, monkeypatch):
    monkeypatch.setattr(text_index, "MAX_CANDIDATES", 2)

    assert candidates(issues, "Player") == "decode"
    assert candidates(issues, "zeppelin") == ""
    assert not text_index.may_hold("libapp")
    assert found(project, issues, "libapp") == "decode mix render"


def test_it_follows_changes_to_stacks_and_titles(project, issues):
    decode, mix, _ = issues
    Trace.objects.filter(signature__issue=decode).update(search_text="airship")
    Issue.objects.filter(pk=mix).update(title="Zeppelin")

    assert candidates(issues, "Player") == ""
    assert found(project, issues, "airship") == "decode"
    assert found(project, issues, "zeppelin") == "mix"


def test_a_deleted_stack_leaves_it(issues):
    select = text_index.STACKS.candidates("player")
    Trace.objects.filter(pk__in=select).delete()

    with connection.cursor() as cursor:
        cursor.execute(select.sql, select.params)
        assert cursor.fetchall() == []


@pytest.mark.sqlite_only
def test_an_index_that_lost_its_triggers_is_not_used_and_is_made_again(project, issues):
    with connection.cursor() as cursor:
        for event in ("insert", "update", "delete"):  # as rebuilding the table would
            cursor.execute(f"DROP TRIGGER {text_index.STACKS.name}_{event}")
    issues[on_android(project, "land", "zeppelin").issue_id] = "land"
    assert found(project, issues, "zeppelin") == "land"

    installation.index_free_text()

    assert candidates(issues, "zeppelin") == "land"


@pytest.mark.parametrize(("app", "stays"), [("ingest", False), ("symbols", True)])
def test_its_triggers_make_way_for_a_migration_of_their_tables(issues, app, stays):
    emit_pre_migrate_signal(0, False, "default", plan=[(Migration("later", app), False)])

    assert text_index.is_installed() == stays


def test_a_database_that_cannot_have_it_is_searched_without(project, issues, monkeypatch):
    text_index.drop()
    dialect = text_index.DIALECTS[connection.vendor]
    refused = dialect._replace(create=(*dialect.create[:2], "SELECT no_such_module()"))
    monkeypatch.setitem(text_index.DIALECTS, connection.vendor, refused)

    installation.index_free_text()

    assert not text_index.is_installed()
    assert found(project, issues, "Player") == "decode"
