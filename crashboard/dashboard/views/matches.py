"""Joins and suggestions: their lists, and two stacks side by side."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.dashboard.presenters import comparison
from crashboard.dashboard.views.shortcuts import current_issue
from ingest.issues.matches import queries
from ingest.issues.refusals import kept_apart_from
from ingest.issues.variants.splitting import split_apart_from
from ingest.models import Match, Project
from ingest.models.matches import MatchQuerySet

PAGE_SIZE = 25


@require_safe
@never_cache
@requires(Scope.READ)
def project_suggestions(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    context = {"project": project, "page": _page(request, queries.suggestions_in(project))}
    return render(request, "dashboard/matches/suggestions.html", context)


@require_safe
@never_cache
@requires(Scope.READ)
def issue_suggestions(request: HttpRequest, pk: int) -> HttpResponse:
    issue = current_issue(pk)
    page = _page(request, queries.suggestions_for(issue))
    context = {"project": issue.project, "issue": issue, "page": page}
    return render(request, "dashboard/matches/suggestions.html", context)


@require_safe
@never_cache
@requires(Scope.READ)
def issue_joins(request: HttpRequest, pk: int) -> HttpResponse:
    issue = current_issue(pk)
    page = _page(request, queries.joins_of(issue))
    context = {"project": issue.project, "issue": issue, "page": page}
    return render(request, "dashboard/matches/joins.html", context)


@require_safe
@never_cache
@requires(Scope.READ)
def match_page(request: HttpRequest, pk: int) -> HttpResponse:
    """Show the two stacks that were compared. An issue's own stands in for one that is gone."""
    visible = queries.with_issues(Match.objects.filter(project__is_deleted=False))
    match = get_object_or_404(visible, pk=pk)
    holder = match.other.survivor()
    context: dict[str, Any] = {
        "project": match.other.project,
        "match": match,
        "old": holder,
        "new": match.issue,
        "are_together": match.issue.survivor() == holder,
    }
    old_trace = match.other_trace or holder.trace
    new_trace = match.trace or match.issue.trace
    if old_trace and new_trace:
        old, new = comparison.side(holder, old_trace), comparison.side(match.issue, new_trace)
        context["comparison"] = comparison.compare(old, new)
    return render(request, "dashboard/matches/compare.html", context)


@require_safe
@never_cache
@requires(Scope.READ)
def compare_issues(request: HttpRequest, pk: int, other_pk: int) -> HttpResponse:
    """Show the stacks of any two issues, so that a person can look before merging them."""
    issue, other = current_issue(pk), current_issue(other_pk)
    if issue == other:
        messages.info(request, f"Those are one issue now: {issue.short_id}.")
        return redirect("issue", issue.pk)
    if issue.project != other.project or not issue.trace:
        raise Http404
    if suggestion := queries.suggestions_for(issue).involving([other.pk]).first():
        return redirect("match", suggestion.pk)
    other_trace = comparison.closest_trace(other, like=issue.trace)
    if not other_trace:
        raise Http404
    sides = [comparison.side(issue, issue.trace), comparison.side(other, other_trace)]
    old, new = sorted(sides, key=lambda side: side.issue.pk)
    context = {
        "project": issue.project,
        "old": old.issue,
        "new": new.issue,
        "comparison": comparison.compare(old, new),
        "are_split": other.pk in split_apart_from(issue),
        "are_kept_apart": other.pk in kept_apart_from(issue.pk),
    }
    return render(request, "dashboard/matches/compare.html", context)


def _page(request: HttpRequest, found: MatchQuerySet) -> Page[Match]:
    return Paginator(queries.with_issues(found), PAGE_SIZE).get_page(request.GET.get("page"))
