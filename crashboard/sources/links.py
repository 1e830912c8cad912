"""Links from builds and frames to a project's repository. With no commit, there is no link."""

from collections.abc import Iterable
from functools import cached_property

from crashboard.sources import paths
from crashboard.sources.models import Repository
from ingest.crash import Frame, FrameStatus, InlinedCall, Language
from ingest.models import Project
from symbols.binaries.source_paths import is_absolute, normalise
from symbols.builds.commits import linked_commits


def build_of(frame: Frame) -> str | None:
    """Return the id of the build that a frame ran in, as its report states or its stack proves."""
    if frame.status is FrameStatus.INFERRED and len(frame.candidates) == 1:
        return None if frame.line_differs else frame.candidates[0]
    return frame.build_id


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
        return paths.in_repository(path, self.repository.path_prefixes) if self.repository else None

    def commit(self, build_id: str | None) -> str | None:
        return self._commits.get(build_id or "")

    def commit_url(self, build_id: str | None) -> str | None:
        commit = self.commit(build_id)
        return self.repository.commit_url(commit) if commit and self.repository else None

    def url(self, build_id: str | None, path: str | None, line: int | None) -> str | None:
        """Link to a line, by the path that the build's debug information gives."""
        commit = self.commit(build_id)
        path = self.path(path) if commit and path else None
        if not (commit and path and self.repository):
            return None
        return self.repository.blob_url(commit, path, line)

    def frame_url(self, frame: Frame, call: InlinedCall | None = None) -> str | None:
        """Link to the line of a frame, or of a call inlined in it, if that is sure to be right."""
        place = call or frame
        if not place.file or not _is_whole_path(frame, place.file):
            return None
        return self.url(build_of(frame), place.file, place.line)


def _is_whole_path(frame: Frame, path: str) -> bool:
    """A tool that prints a path may cut its folders off, as lldb does. Java never has them."""
    if frame.status is FrameStatus.RESOLVED:
        return frame.language is not Language.JAVA
    if frame.status is FrameStatus.INFERRED:
        return "/" in normalise(path)
    return is_absolute(path)
