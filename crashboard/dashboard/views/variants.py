"""An issue's crash sites, and splitting some of them off."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from crashboard.accounts.access import requires, signed_in
from crashboard.accounts.models import Scope
from crashboard.dashboard.forms.common import first_error
from crashboard.dashboard.forms.triage import SplitForm
from crashboard.dashboard.views.shortcuts import current_issue
from ingest.issues.triage import TriageError
from ingest.issues.variants import listing, splitting
from ingest.models import Issue

ON_ISSUE_PAGE = 3
PAGE_SIZE = 50


@require_safe
@requires(Scope.READ)
def top(request: HttpRequest, pk: int) -> HttpResponse:
    """The commonest sites: a fragment that loads after the page, because it reads the ledger."""
    return _render(request, "dashboard/issue/variants.html", current_issue(pk), ON_ISSUE_PAGE)


@require_safe
@requires(Scope.READ)
def variant_list(request: HttpRequest, pk: int) -> HttpResponse:
    return _render(request, "dashboard/variants.html", current_issue(pk), PAGE_SIZE)


@require_POST
@requires(Scope.WRITE)
def split(request: HttpRequest, pk: int) -> HttpResponse:
    issue = get_object_or_404(Issue.objects.visible(), pk=pk)
    form = SplitForm(request.POST)
    try:
        if not form.is_valid():
            raise TriageError(first_error(form))
        part = splitting.split(issue, form.cleaned_data["variant"], signed_in(request), exact=True)
    except TriageError as error:
        messages.error(request, str(error))
        return redirect("issue", pk)
    messages.success(request, f"Split {part.short_id} off {issue.short_id}.")
    return redirect("issue", part.pk)


@require_POST
@requires(Scope.WRITE)
def unsplit(request: HttpRequest, pk: int) -> HttpResponse:
    part = get_object_or_404(Issue.objects.visible(), pk=pk)
    try:
        holder = splitting.unsplit(part, signed_in(request))
        messages.success(request, f"The crashes of {part.short_id} are back in {holder.short_id}.")
    except TriageError as error:
        messages.error(request, str(error))
    return redirect("issue", pk)


def _render(request: HttpRequest, template: str, issue: Issue, size: int) -> HttpResponse:
    page = Paginator(listing.variants_of(issue), size).get_page(request.GET.get("page"))
    listing.describe(issue, list(page))
    return render(request, template, {"project": issue.project, "issue": issue, "page": page})
