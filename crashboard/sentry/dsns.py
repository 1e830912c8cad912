"""Showing, rotating and revoking a project's DSN."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Min, QuerySet
from django.utils import timezone

from crashboard.sentry.models import Dsn
from ingest.models import Project


@dataclass(frozen=True)
class FirstReceived:
    event: datetime | None
    session: datetime | None


def current(project: Project) -> Dsn:
    """Return the DSN for new builds of the app. It is made when it is first asked for."""
    return Dsn.objects.get_or_create(project=project, replaced_at=None)[0]


def earlier(project: Project) -> QuerySet[Dsn]:
    """Return the replaced DSNs that still work, newest first."""
    replaced = Dsn.objects.filter(project=project, replaced_at__isnull=False, revoked_at=None)
    return replaced.order_by("-replaced_at")


def rotate(project: Project) -> Dsn:
    """Make a new DSN. The old one works until it is revoked."""
    with Project.locked(project.pk):
        Dsn.objects.filter(project=project, replaced_at=None).update(replaced_at=timezone.now())
        return current(project)


def revoke(dsn: Dsn) -> None:
    """Refuse a replaced DSN from now on. The current one has to be rotated first."""
    earlier(dsn.project).filter(pk=dsn.pk).update(revoked_at=timezone.now())


def first_received(project: Project) -> FirstReceived:
    """Tell when any of a project's DSNs first brought an event, kept or not, and a session."""
    times = Dsn.objects.filter(project=project).aggregate(
        event=Min("first_event_at"), session=Min("first_session_at")
    )
    return FirstReceived(**times)
