"""Asking a server whether it has seen a crash."""

from typing import Any, NamedTuple

from crashboard.client.api_client import Client
from crashboard.client.errors import expect
from crashboard.client.projects import project_route


class Matched(NamedTuple):
    crashes: list[dict[str, Any]]
    #: Why there is no crash, or what was left out.
    detail: str | None


def match(server: Client, project: str, data: bytes) -> Matched:
    if not data:
        return Matched([], "The input is empty.")
    answer = server.post(f"{project_route(project)}/match/", data)
    # A file that is too large is answered with a detail alone.
    return Matched(answer.get("crashes", []), expect(answer, "detail"))
