"""Recording, editing and removing an issue's filings."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crashboard.accounts.access import requires, signed_in
from crashboard.accounts.models import Scope
from crashboard.upstream import filings
from crashboard.upstream.filing_page_form import FilingPageForm
from crashboard.upstream.issue_owners import library_names
from crashboard.upstream.models import Filing
from crashboard.upstream.views import get_survivor
from ingest.models import Issue, Project


@requires(Scope.WRITE)
def edit_filing(request: HttpRequest, pk: int, filing_pk: int | None = None) -> HttpResponse:
    issue = get_survivor(pk)
    libraries = library_names(issue)
    if request.method != "POST":
        row = get_object_or_404(issue.filings, pk=filing_pk) if filing_pk else Filing(issue=issue)
        return _page(request, issue, FilingPageForm(None, instance=row, libraries=libraries))

    data = request.POST.dict()
    # Under the lock, no other edit and no merge comes between comparing and saving.
    with Project.locked(issue.project_id):
        issue = get_survivor(pk)
        stored = issue.filings.filter(pk=filing_pk).first() if filing_pk else None
        is_gone = bool(filing_pk and not stored)
        if is_gone and "seen" not in data:
            raise Http404
        form = FilingPageForm(data, instance=stored or Filing(issue=issue), libraries=libraries)
        if form.is_valid() and not is_gone:
            saved = filings.save_filing(form, signed_in(request))
            messages.success(request, f"Saved {saved.label}.")
            return redirect("issue-upstream", issue.pk)
    return _page(request, issue, form, is_gone=is_gone)


@require_POST
@requires(Scope.WRITE)
def remove_filing(request: HttpRequest, pk: int, filing_pk: int) -> HttpResponse:
    issue = get_survivor(pk)
    row = get_object_or_404(issue.filings, pk=filing_pk)
    filings.remove_filing(row, signed_in(request))
    messages.success(request, f"Removed {row.label} from this issue.")
    return redirect("issue-upstream", issue.pk)


def _page(
    request: HttpRequest, issue: Issue, form: FilingPageForm, is_gone: bool = False
) -> HttpResponse:
    context = {"project": issue.project, "issue": issue, "form": form, "is_gone": is_gone}
    return render(request, "upstream/filing.html", context)
