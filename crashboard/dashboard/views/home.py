from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.dashboard.context_processors import LAST_PROJECT_COOKIE
from ingest.models import Issue, Project


@require_safe
@requires(Scope.READ)
def home(request: HttpRequest) -> HttpResponse:
    """Open the project that was seen last, or else one that has crashes."""
    slug = request.COOKIES.get(LAST_PROJECT_COOKIE)
    projects = Project.objects.alias(used=Exists(Issue.objects.filter(project=OuterRef("pk"))))
    slugs = list(projects.order_by("-used", "is_demo", "name").values_list("slug", flat=True))
    if not slugs:
        return render(request, "dashboard/no_projects.html")
    return redirect("issues", slug if slug in slugs else slugs[0])
