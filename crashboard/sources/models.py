"""A project's repository."""

from urllib.parse import quote

from django.db import models

from crashboard.upstream import repository_paths
from ingest.models import Project

MAX_URL = 500


class Repository(models.Model):
    """Where a project's source can be read. The server links to it, and never contacts it."""

    class Kind(models.TextChoices):
        GITHUB = "github", "GitHub"
        GITLAB = "gitlab", "GitLab"

    project = models.OneToOneField(Project, models.CASCADE, related_name="repository")
    #: Its home page, with no slash at the end.
    url = models.CharField(max_length=MAX_URL)
    kind = models.CharField(max_length=6, choices=Kind)
    #: [{"path", "folder"}], as in `repository_paths.Prefix`.
    prefixes = models.JSONField(default=list, blank=True)

    def __str__(self) -> str:
        return self.url

    @classmethod
    def of(cls, project: Project) -> "Repository":
        """Return a project's repository, or else an empty one that is not stored."""
        return cls.objects.filter(project=project).first() or cls(project=project)

    def store(self) -> None:
        """Replace the project's repository, also if someone else has just set one."""
        fields = {"url": self.url, "kind": self.kind, "prefixes": self.prefixes}
        Repository.objects.update_or_create(project=self.project, defaults=fields)

    @property
    def path_prefixes(self) -> list[repository_paths.Prefix]:
        return [repository_paths.Prefix(**prefix) for prefix in self.prefixes]

    @path_prefixes.setter
    def path_prefixes(self, prefixes: list[repository_paths.Prefix]) -> None:
        self.prefixes = [prefix._asdict() for prefix in prefixes]

    def blob_url(self, commit: str, path: str, line: int | None = None) -> str:
        pages = f"{self.url}/-" if self.kind == self.Kind.GITLAB else self.url
        url = f"{pages}/blob/{commit}/{quote(path, errors='replace')}"
        return f"{url}#L{line}" if line else url
