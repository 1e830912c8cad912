"""Which project a request is about."""

from django.core.validators import slug_re

from crashboard.client.api_client import Client
from crashboard.client.errors import ApiError, expect

DEFAULT = "default"


def project_route(slug: str) -> str:
    if not slug_re.match(slug):
        raise ApiError(f"There is no project {slug!r}. A slug looks like my-app.")
    return f"projects/{slug}"


def list_projects(server: Client) -> list[dict[str, str]]:
    projects: list[dict[str, str]] = expect(server.get("projects/", {"limit": 1000}), "results")
    return projects


def list_slugs(server: Client) -> list[str]:
    return [project["slug"] for project in list_projects(server)]


def implied_project(slugs: list[str]) -> str:
    """Of those that a token covers, return the only one, or else the default one."""
    if len(slugs) == 1:
        return slugs[0]
    if DEFAULT in slugs:
        return DEFAULT
    raise ApiError(f"Name a project. The token covers: {', '.join(slugs) or 'none'}.")
