"""An issue's history by itself, for the entries that the issue's page leaves out."""

from django import forms
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.dashboard.forms.common import MAX_ID, first_error
from crashboard.dashboard.presenters import history
from ingest.models import Activity, Issue


class HistoryQuery(forms.Form):
    before = forms.IntegerField(min_value=1, max_value=MAX_ID, required=False)


@require_safe
@requires(Scope.READ)
def history_page(request: HttpRequest, pk: int) -> HttpResponse:
    issue = get_object_or_404(Issue.objects.visible(), pk=pk).survivor()
    query = HistoryQuery(request.GET)
    if not query.is_valid():
        raise BadRequest(first_error(query))
    before = None
    if entry_id := query.cleaned_data["before"]:
        # The entry may since have left this history, with an issue that was unmerged.
        before = get_object_or_404(Activity, pk=entry_id, issue__project=issue.project_id)
    context = {"project": issue.project, "issue": issue, "page": history.page_of(issue, before)}
    return render(request, "dashboard/history.html", context)
