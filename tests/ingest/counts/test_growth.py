from datetime import timedelta

from django.utils import timezone

from ingest.counts import growth
from ingest.maintenance.delete import delete_crash
from ingest.models import Issue
from tests.support.crashes import backtrace, crash


def test_growth_follows_crashes_and_the_calendar(project, monkeypatch):
    now = timezone.now()
    crashes = [
        crash(project, backtrace("run"), occurred_at=(now - timedelta(days)).isoformat())
        for days in (20, 9, 2, 1, 0)
    ]
    assert Issue.objects.get().growth == 3 - 1
    delete_crash(crashes[-1])
    assert Issue.objects.get().growth == 2 - 1

    for days, expected in ((8, -2), (30, 0)):
        monkeypatch.setattr(timezone, "now", lambda days=days: now + timedelta(days))
        growth.start_new_day()
        assert Issue.objects.get().growth == expected
