"""Authenticating a token, and limiting requests to its scopes and project."""

from collections.abc import Mapping
from typing import Any, TypeVar

from django.contrib.auth.models import AnonymousUser
from django.db.models import Model, QuerySet
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import (
    AuthenticationFailed,
    NotAuthenticated,
    NotFound,
    PermissionDenied,
)
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from crashboard.accounts.models import Scope, Token
from crashboard.api.prepared import PreparedLookup
from ingest.models import Project

M = TypeVar("M", bound=Model)
#: HTTP method -> the scopes of which a token needs one.
Scopes = Mapping[str, tuple[Scope, ...]]

TOKENS = PreparedLookup(Token.objects.only("digest", "scopes", "project", "last_used_at"), "digest")
PROJECTS = PreparedLookup(Project.objects.all(), "slug")
#: For a route that only adds rows to the project.
PROJECT_IDS = PreparedLookup(Project.objects.only("id"), "slug")


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Token] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        token = TOKENS.find(Token.hash_of(secret.strip()))
        if not token:
            raise AuthenticationFailed("The token is unknown or was revoked.")
        token.note_use()
        return AnonymousUser(), token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasScope(BasePermission):
    """Check the view's `scopes`. A method that has none there is refused."""

    def has_permission(self, request: Request, view: Any) -> bool:
        token = token_of(request)
        method = "GET" if request.method == "HEAD" else str(request.method)
        if method not in view.scopes:
            view.http_method_not_allowed(request)
        needed = view.scopes[method]
        self.message = f"This needs a token with the scope {' or '.join(needed)}."
        return any(token.allows(scope) for scope in needed)


def token_of(request: Request) -> Token:
    if not isinstance(request.auth, Token):
        raise NotAuthenticated(
            "Send the header 'Authorization: Bearer TOKEN'. `crashboard token` makes one."
        )
    return request.auth


def require_all_projects(request: Request, reason: str) -> None:
    if token_of(request).project_id:
        raise PermissionDenied(f"{reason}, so this needs a token for all.")


def covered(request: Request, rows: QuerySet[M], project_field: str = "project") -> QuerySet[M]:
    """Narrow rows to the token's project, and leave out projects that are being deleted."""
    if rows.model is not Project:
        rows = rows.filter(**{f"{project_field}__is_deleted": False})
    if project_id := token_of(request).project_id:
        rows = rows.filter(**{project_field: project_id})
    return rows


def get_or_404(rows: QuerySet[M], what: str, **lookup: Any) -> M:
    try:
        return rows.get(**lookup)
    except rows.model.DoesNotExist:  # type: ignore[attr-defined]
        (value,) = lookup.values()
        raise _not_found(what, value) from None


def get_project(request: Request, slug: str, lookup: PreparedLookup[Project] = PROJECTS) -> Project:
    project = lookup.find(slug)
    if not project or token_of(request).project_id not in (None, project.pk):
        raise _not_found("project", slug)
    return project


def _not_found(what: str, value: object) -> NotFound:
    return NotFound(f"There is no {what} {value} that this token can reach.")
