"""Accepting and dismissing suggestions, and undoing joins."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from crashboard.accounts.access import requires, signed_in
from crashboard.accounts.models import Scope, User
from crashboard.dashboard.forms.common import first_error
from crashboard.dashboard.forms.matches import MatchActionForm
from crashboard.dashboard.views.shortcuts import go_back
from ingest.issues.matches import actions, queries
from ingest.issues.triage import TriageError
from ingest.models import Match, Project

_SEVERAL_DONE = {
    "accept": "Accepted {} suggestions. Each join can be undone under Grouping, on its issue.",
    "dismiss": "Dismissed {} suggestions. They will not be made again.",
    "undo": "Undid {} joins. They will not be made again.",
}


@require_POST
@requires(Scope.WRITE)
def act_on_matches(request: HttpRequest, slug: str) -> HttpResponse:
    """Apply the pressed button to each match that it still applies to, and go back to `next`."""
    project = get_object_or_404(Project, slug=slug)
    form = MatchActionForm(request.POST)
    if not form.is_valid():
        messages.error(request, first_error(form))
        return go_back(request, project)
    action = form.cleaned_data["action"]
    done, refusals = [], []
    for pk in dict.fromkeys(form.cleaned_data["match"]):
        try:
            done.append(_apply(action, _current(project, pk), signed_in(request)))
        except TriageError as error:
            refusals.append(str(error))
    _report(request, action, done, refusals)
    return go_back(request, project)


def _current(project: Project, pk: int) -> Match:
    """Read each in its turn, because accepting one can settle the next."""
    if match := queries.with_issues(Match.objects.filter(project=project, pk=pk)).first():
        return match
    raise TriageError(queries.GONE)


def _apply(action: str, match: Match, user: User) -> str:
    """Do it, and say what was done."""
    later, earlier = match.issue.short_id, match.other.survivor().short_id
    if action == "accept":
        joined = actions.accept(match, user)
        return f"Joined {later} to {joined.short_id}. You can undo that under Grouping."
    if action == "dismiss":
        actions.dismiss(match, user)
        return f"{later} and {earlier} stay apart, and will not be suggested again."
    actions.undo(match, user)
    return f"{later} is an issue of its own, and will not join {earlier} again."


def _report(request: HttpRequest, action: str, done: list[str], refusals: list[str]) -> None:
    if len(done) == 1:
        messages.success(request, done[0])
    elif done:
        messages.success(request, _SEVERAL_DONE[action].format(len(done)))
    if len(refusals) == 1 and not done:
        messages.error(request, refusals[0])
    elif refusals:
        were = pluralize(len(refusals), "was,were")
        messages.warning(request, f"{len(refusals)} of those selected {were} settled already.")
