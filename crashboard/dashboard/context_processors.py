from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from crashboard.accounts.models import Scope, User
from ingest.models import Project

#: Set by app.js on every page that belongs to a project.
LAST_PROJECT_COOKIE = "project"


def navigation(request: HttpRequest) -> dict[str, Any]:
    """Give the top bar its projects, and every page `can.write`, `can.admin` and so on."""
    user = getattr(request, "user", None)
    if not isinstance(user, User):
        return {}
    projects = Project.objects.only("slug", "name", "is_demo")
    slug = request.COOKIES.get(LAST_PROJECT_COOKIE)
    return {
        "projects": projects,
        "last_project": SimpleLazyObject(
            lambda: min(projects, key=lambda project: project.slug != slug, default=None)
        ),
        "can": {scope.value: user.allows(scope) for scope in Scope},
    }
