"""A project's repository."""

from urllib.parse import quote

from django.db import models

from crashboard.sources import paths
from ingest.models import Project


class Repository(models.Model):
    """Where a project's source can be read. The server links to it, and never contacts it."""

    class Kind(models.TextChoices):
        GITHUB = "github", "GitHub"
        GITLAB = "gitlab", "GitLab"

    project = models.OneToOneField(Project, models.CASCADE, related_name="repository")
    #: Its home page, with no slash at the end.
    url = models.CharField(max_length=500)
    kind = models.CharField(max_length=6, choices=Kind)
    #: [{"path", "folder"}], as in `paths.Prefix`.
    prefixes = models.JSONField(default=list, blank=True)

    def __str__(self) -> str:
        return self.url

    @property
    def path_prefixes(self) -> list[paths.Prefix]:
        return [paths.Prefix(**prefix) for prefix in self.prefixes]

    def commit_url(self, commit: str) -> str:
        return f"{self._pages}/commit/{commit}"

    def file_url(self, commit: str, build_path: str, line: int | None = None) -> str | None:
        """Link to a file by its path in a build, unless that lies outside the prefixes."""
        path = paths.in_repository(build_path, self.path_prefixes)
        if not path:
            return None
        url = f"{self._pages}/blob/{commit}/{quote(path, errors='replace')}"
        return f"{url}#L{line}" if line else url

    @property
    def _pages(self) -> str:
        return f"{self.url}/-" if self.kind == self.Kind.GITLAB else self.url
