"""The files that pages and the API offer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.http import HttpRequest

from crashboard.accounts.models import User
from crashboard.exports import crashes, issues
from crashboard.web import streams
from ingest.models import Project


@dataclass(frozen=True)
class Export:
    name: str
    media_type: str
    #: Takes a query and a sort, and raises `SearchError` before it returns.
    chunks: Callable[[Project, str, str, User | None], Iterator[bytes]]

    def download(
        self, request: HttpRequest, project: Project, query: str, sort: str, user: User | None
    ) -> streams.Stream:
        return streams.download(
            request,
            self.chunks(project, query, sort, user),
            name=f"{project.slug}-{self.name}",
            content_type=f"{self.media_type}; charset=utf-8",
        )


ISSUES = Export("issues.csv", "text/csv", issues.as_csv)
CRASHES = Export("crashes.jsonl", "application/x-ndjson", crashes.as_json_lines)
