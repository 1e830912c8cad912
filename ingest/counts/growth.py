"""`Issue.growth` is denormalised, so that the list can sort by it without summing days."""

from collections.abc import Iterable
from datetime import timedelta
from functools import partial

from django.db.models import Case, F, OuterRef, Subquery, Sum, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from ingest.models import Issue, IssueDay, Project
from symbols.base import turns
from symbols.base.batches import chunked

WEEK = timedelta(days=7)
STEP_ISSUES = 100


def update_growth(issue_ids: Iterable[int]) -> None:
    """Call this inside `Project.locked`, after the issues' days changed."""
    this_week = timezone.now().date() + timedelta(days=1) - WEEK
    days = IssueDay.objects.filter(issue=OuterRef("pk"), day__gte=this_week - WEEK)
    plus_or_minus = Case(When(day__gte=this_week, then=F("count")), default=-F("count"))
    change = Subquery(days.values("issue").annotate(change=Sum(plus_or_minus)).values("change"))
    for ids in chunked(issue_ids):
        Issue.objects.filter(pk__in=ids).update(growth=Coalesce(change, 0))


def start_new_day() -> None:
    """Update every issue's growth for the new date, in each project where that is due."""
    today = timezone.now().date()
    for pk in Project.objects.exclude(growth_day=today).values_list("pk", flat=True):
        issue_ids = list(Issue.objects.filter(project=pk).values_list("pk", flat=True))
        turns.for_each(
            partial(Project.locked, pk),
            chunked(issue_ids, STEP_ISSUES),
            lambda _, ids: update_growth(ids),
        )
        Project.objects.filter(pk=pk).update(growth_day=today)
