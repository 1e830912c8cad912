"""An issue's brief, for its page to copy, show or save."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.brief import brief_of, crashes_to_show
from crashboard.dashboard.views.shortcuts import current_issue


@require_safe
@never_cache
@requires(Scope.READ)
def brief(request: HttpRequest, pk: int) -> HttpResponse:
    issue = current_issue(pk)
    crash = None
    if crash_id := request.GET.get("crash"):
        try:
            crash = get_object_or_404(crashes_to_show(issue), pk=crash_id)
        except ValueError:
            raise Http404 from None
    # Some browsers would save text/markdown, and not show it.
    return HttpResponse(brief_of(issue, crash), content_type="text/plain; charset=utf-8")
