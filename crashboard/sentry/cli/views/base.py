"""The base class of every route."""

from typing import Any

from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.views import APIView

from crashboard.accounts.models import Scope, Token
from crashboard.web import body_limits, passes
from ingest.models import Project
from symbols.base.text import storable


class View(APIView):
    """Takes a `symbols` token. The organisation in a path is any name, and is ignored."""

    #: These routes are another product's protocol, and no part of the REST API's schema.
    schema = None

    @property
    def scopes(self) -> dict[str, tuple[Scope, ...]]:
        return dict.fromkeys(self.allowed_methods, (Scope.SYMBOLS,))

    @property
    def allowed_methods(self) -> list[str]:
        return [method for method in super().allowed_methods if method != "OPTIONS"]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        passes.limit_body(request, body_limits.form())
        if "project" in kwargs:
            _require_project(request, storable(kwargs["project"]))


def _require_project(request: Request, slug_or_id: str) -> None:
    """Builds serve every project, but a misspelt name is better noticed than not."""
    assert isinstance(request.auth, Token)
    projects = Project.objects.all()
    if request.auth.project_id:
        projects = projects.filter(pk=request.auth.project_id)
    for slug, pk in projects.values_list("slug", "pk"):
        if slug_or_id in {slug, str(pk)}:
            return
    raise NotFound(f"There is no project {slug_or_id} that this token can reach.")
