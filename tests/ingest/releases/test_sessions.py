"""The counters under races, expiry and deletion."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import connections
from django.utils import timezone

from crashboard import changes
from ingest.maintenance.delete_project import delete_project
from ingest.models import Project, SeenSession, SessionCount
from ingest.releases import expiry, sessions
from ingest.releases.queries import SessionTotals, session_totals
from ingest.releases.sessions import Group, Outcome, Update
from ingest.tasks import prune


def update(project, name, outcome=Outcome.HEALTHY, *, days_ago=0, version="1.0"):
    day = timezone.now().date() - timedelta(days_ago)
    return Update(str(name), Group(project.pk, day, version), {outcome: 1})


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("write", [sessions.count, lambda updates: sessions._write([updates])])
def test_racing_updates_count_each_session_once(project, write):
    """The second way leaves out the queue, as separate web processes do."""

    def report(outcome):
        with closing(connections["default"]):
            for start in range(0, 60, 6):
                numbers = range(start, start + 6)[:: 1 if outcome % 2 else -1]
                write([update(project, n, outcome, version=f"{n % 20}") for n in numbers])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(report, [*Outcome, *Outcome]))
    assert session_totals(project, ()) == {(): SessionTotals(60, crashed=60)}


def test_projects_do_not_share_session_ids(project, other_project):
    sessions.count([update(project, "a"), update(other_project, "a", Outcome.CRASHED)])
    assert session_totals(project, ()) == {(): SessionTotals(1)}
    assert session_totals(other_project, ()) == {(): SessionTotals(1, crashed=1)}


def test_totals_can_be_filtered(project):
    sessions.count([update(project, n, days_ago=n, version=f"{n % 2}.0") for n in range(5)])
    since = timezone.now().date() - timedelta(2)
    assert session_totals(project, ("app_version",), day__gte=since) == {
        ("0.0",): SessionTotals(2),
        ("1.0",): SessionTotals(1),
    }
    assert session_totals(project, (), app_version="9") == {}
    assert SessionTotals().crash_free is None


def test_ids_expire_and_counters_outlive_retention(project, settings, monkeypatch):
    monkeypatch.setattr(expiry, "STEP_SESSIONS", 2)
    settings.CRASHBOARD_KEEP_CRASHES_DAYS = 1
    sessions.count([update(project, n, days_ago=16) for n in range(5)])
    sessions.count([recent := update(project, "recent", days_ago=14)])
    prune.run()
    assert SeenSession.objects.get().pk == recent.seen_id
    assert session_totals(project, ())[()].sessions == 6


def test_a_deleted_projects_sessions_go_in_steps(project, other_project, tiny_steps):
    sessions.count([update(project, n, version=f"{n % 3}") for n in range(12)])
    sessions.count([update(other_project, "kept")])
    delete_project(project)
    assert SeenSession.objects.count() == 11
    changes.apply_pending()
    assert Project.including_deleted.get() == other_project
    assert (SeenSession.objects.count(), SessionCount.objects.count()) == (1, 1)
