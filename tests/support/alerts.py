"""Sending alerts in the test's own thread, and letting time pass for them."""

from datetime import timedelta

from django.db.models import F

from crashboard.alerts import sending
from crashboard.alerts.announce import Alert, announce
from crashboard.alerts.models import Channel, Delivery, Event
from ingest.models import Issue


def send(after=timedelta()):
    """Let that much time pass, and then send what is due."""
    for model, names in (
        (Delivery, ("created_at", "due_at", "written_at", "tried_at")),
        (Channel, ("created_at", "paused_until", "delivered_at")),
    ):
        model.objects.update(**{name: F(name) - after for name in names})
    for channel in Channel.objects.all():
        sending.send_due(channel.pk)


def announce_issues(project, count=1, event=Event.NEW):
    """Make bare issues, and announce an event for each."""
    issues = Issue.objects.bulk_create(
        Issue(project=project, number=number, title=f"bug_{number}", count=1)
        for number in project.take_issue_numbers(count)
    )
    announce(project, [Alert(event, issue) for issue in issues])
    return issues
