"""No transaction grows with an issue. SQLite counts the work, in instructions of its own."""

from contextlib import contextmanager

import pytest
from django.db import connection

from ingest.issues import merging, triage
from ingest.issues.corrections import correct_crash
from ingest.issues.variants import moves, splitting
from ingest.maintenance import recount
from ingest.maintenance.delete import delete_crash, delete_issue
from ingest.maintenance.delete_project import delete_project
from ingest.maintenance.retention import apply_retention
from ingest.models import Project
from symbols.base import turns
from tests.support import crashy, large_issue
from tests.support.alike import alike
from tests.support.crashes import add_build, crash, settle, tombstone, upload
from tests.support.sites import at_line, split_off

SMALL, LARGE = 200, 1600


@pytest.fixture
def largest_transaction(db, monkeypatch):
    """Run an action to its end, and return the most instructions that it took under one lock."""
    monkeypatch.setattr(turns, "TURN_SECONDS", 0)
    locked, sizes = Project.locked, []

    def count():
        sizes[-1] += 100

    @contextmanager
    def counting(project_id):
        sizes.append(0)
        connection.connection.set_progress_handler(count, 100)
        try:
            with locked(project_id) as project:
                yield project
        finally:
            connection.connection.set_progress_handler(None, 0)

    monkeypatch.setattr(Project, "locked", counting)

    def measure(action):
        sizes.clear()
        action()
        settle()
        return max(sizes)

    return measure


def costs(size, build, build_id, settings, measure):
    slug = f"app-{size}"
    large_issue.add_copies(slug, [crashy.tombstone(build_id=build_id).encode()], size)
    large_issue.add_copies(f"other-{size}", [tombstone("decode").encode()], size)
    project = Project.objects.get(slug=slug)
    large, small = project.issues.get(), crash(project, tombstone("render")).issue
    text = crashy.tombstone(build_id=build_id, pid=1).replace(
        "ABI", "Timestamp: 2026-06-01 10:00:00+0000\nABI"
    )
    crash(project, text)

    def first():
        return project.crashes.order_by("occurred_at").first()

    def prune():
        settings.CRASHBOARD_KEEP_CRASHES_DAYS = 45
        apply_retention()
        settle()
        settings.CRASHBOARD_KEEP_CRASHES_DAYS = 0

    actions = {
        "late build": lambda: add_build(build, app_version="2.0"),
        "re-send": lambda: crash(project, text, app_version="2.1"),
        "delete crash": lambda: delete_crash(first()),
        "correct": lambda: correct_crash(first(), {"os_version": "11"}),
        "delete project": lambda: delete_project(Project.objects.get(slug=f"other-{size}")),
        "retention": prune,
        "merge": lambda: merging.merge(small, [large], None),
        "recount": lambda: recount.start(project),
        "unmerge": lambda: merging.unmerge(large, None),
        "delete issue": lambda: delete_issue(large),
    }
    return {name: measure(action) for name, action in actions.items()}


@pytest.mark.sqlite_only
def test_eight_times_the_crashes_take_more_steps_and_not_larger_ones(largest_transaction, settings):
    settings.CRASHBOARD_MAX_TAG_VALUES = 10
    small = costs(SMALL, crashy.UNSTRIPPED, crashy.BUILD_ID, settings, largest_transaction)
    large = costs(LARGE, crashy.PATCHED, crashy.PATCHED_ID, settings, largest_transaction)
    # Some work follows the number of days and OS versions, which the small issue does not fill.
    assert [name for name in small if large[name] > 2 * small[name] + 2000] == [], (small, large)


def costs_of_joining(size, measure):
    project = Project.objects.create(slug=f"app-{size}", name="App")
    upload(project, "".join(alike(release) for release in range(size)))
    issue = project.issues.live().get()
    triage.set_status(issue, "resolved", None)
    return {
        "join": measure(lambda: crash(project, alike(size))),
        "recur": measure(lambda: crash(project, alike(1))),
    }


@pytest.mark.sqlite_only
def test_a_crash_costs_the_same_however_many_signatures_have_joined_its_issue(largest_transaction):
    small = costs_of_joining(60, largest_transaction)
    large = costs_of_joining(600, largest_transaction)
    assert [name for name in small if large[name] > small[name] + 1000] == [], (small, large)


def costs_of_splitting(traces, measure):
    reports = [at_line(43, deeper=f"loop_{n}").encode() for n in range(traces)]
    large_issue.add_copies(f"sites-{traces}", [*reports, at_line(42).encode()], traces + 1)
    project = Project.objects.get(slug=f"sites-{traces}")
    return {
        "split": measure(lambda: split_off(project.issues.get(), ":43")),
        "undo": measure(lambda: splitting.unsplit(project.splits.get().issue, None)),
    }


@pytest.mark.sqlite_only
def test_splitting_more_traces_takes_no_larger_steps(largest_transaction, monkeypatch):
    monkeypatch.setattr(moves, "STEP_TRACES", 3)
    small, large = (costs_of_splitting(traces, largest_transaction) for traces in (5, 30))
    assert [name for name in small if large[name] > 1.5 * small[name]] == [], (small, large)
