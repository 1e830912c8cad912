"""Links from builds and frames to a project's repository. With no commit, there is no link."""

from collections.abc import Iterable
from functools import cached_property

from crashboard.sources.models import Repository
from crashboard.upstream import repository_paths
from ingest.crash import Frame, FrameStatus
from ingest.models import Project
from symbols.binaries.source_paths import is_absolute, normalise
from symbols.builds.commits import linked_commits


def build_of(frame: Frame) -> str | None:
    """Return the id of the build that a frame ran in, as its report states or its stack proves."""
    if frame.status is FrameStatus.INFERRED and len(frame.candidates) == 1:
        return None if frame.line_differs else frame.candidates[0]
    return frame.build_id


def is_whole_path(frame: Frame, path: str) -> bool:
    """A tool that prints a path may cut its folders off, as lldb does."""
    if frame.status is FrameStatus.RESOLVED:
        return True
    if frame.status is FrameStatus.INFERRED:
        return "/" in normalise(path)
    return is_absolute(path)


class SourceLinks:
    """The links of some builds, loaded in at most three queries."""

    def __init__(self, project: Project, build_ids: Iterable[str | None]) -> None:
        self._commits = linked_commits(project.pk, filter(None, build_ids))
        self._project = project

    @cached_property
    def repository(self) -> Repository | None:
        return Repository.objects.filter(project=self._project).first()

    def path(self, path: str) -> str | None:
        """Return the path in the repository of a file that a build names."""
        return (
            repository_paths.in_repository(path, self.repository.path_prefixes)
            if self.repository
            else None
        )

    def commit(self, build_id: str | None) -> str | None:
        return self._commits.get(build_id or "")

    def url(self, build_id: str | None, path: str | None, line: int | None) -> str | None:
        """Link to a line, by the path that the build's debug information gives."""
        commit = self.commit(build_id)
        path = self.path(path) if commit and path else None
        if not (commit and path and self.repository):
            return None
        return self.repository.blob_url(commit, path, line)
