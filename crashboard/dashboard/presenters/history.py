"""An issue's history, a page at a time from its end."""

from dataclasses import dataclass

from django.db.models import Q

from ingest.models import Activity, Issue

PAGE_SIZE = 200


@dataclass(frozen=True)
class HistoryPage:
    #: Oldest first.
    entries: list[Activity]
    has_earlier: bool


def page_of(issue: Issue, before: Activity | None = None) -> HistoryPage:
    """Return the latest entries, or those that precede `before`."""
    entries = issue.history()
    if before:
        at_once = Q(created_at=before.created_at, pk__lt=before.pk)
        entries = entries.filter(Q(created_at__lt=before.created_at) | at_once)
    latest = list(entries.reverse()[: PAGE_SIZE + 1])
    return HistoryPage(latest[:PAGE_SIZE][::-1], has_earlier=len(latest) > PAGE_SIZE)
