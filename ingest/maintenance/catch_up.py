"""Doing the work that new builds or rules have queued, for a command that may have no worker."""

from ingest import changes
from ingest.issues import update_crashes
from ingest.issues.variants import moves
from ingest.models import Project
from ingest.traces.refresh import refresh_pending
from ingest.uploads.walk_again import walk_pending


def catch_up() -> None:
    while walk_pending() or refresh_pending():
        pass
    for project in Project.objects.all():
        changes.complete(moves.pending(project.pk), moves.step)
        changes.complete(update_crashes.pending(project.pk), update_crashes.step)
