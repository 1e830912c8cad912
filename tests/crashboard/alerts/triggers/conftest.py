from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from crashboard.alerts.models import CHANNEL_EVENTS, Channel, Delivery
from crashboard.alerts.triggers import tasks
from crashboard.alerts.triggers.models import Arrival


class Clock:
    def __init__(self):
        self.now = timezone.now().replace(hour=12, minute=0) + timedelta(days=1)

    def advance(self, **length):
        self.now += timedelta(**length)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Stop the time at noon."""
    clock = Clock()

    class Stopped(datetime):
        @classmethod
        def now(cls, tz=None):
            return clock.now

    # Fields keep `timezone.now` itself as their default, so what it calls is replaced.
    monkeypatch.setattr(timezone, "datetime", Stopped)
    return clock


@pytest.fixture
def channel(project):
    """Nothing is sent to it, so it needs no receiver."""
    return Channel.objects.create(
        project=project, type="mail", email="team@example.com", events=CHANNEL_EVENTS
    )


@pytest.fixture
def check(db):
    """Run the triggers, and return the deliveries that they queued since the last call."""
    seen = []

    def run():
        Arrival.objects.update(due_at=timezone.now())
        tasks.check_arrivals.run()
        tasks.check_releases.run()
        tasks.follow_traffic.run()
        assert not Arrival.objects.exists()
        new = list(Delivery.objects.exclude(pk__in=seen))
        seen.extend(delivery.pk for delivery in new)
        return new

    return run
