"""What would become of the text and files on the paste page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from crashboard.dashboard.presenters.paste_sources import Source, refusal
from crashboard.sources.frames import Sources, sources_of_all
from ingest.crash import Crash
from ingest.models import Project, Upload
from ingest.uploads.confirmations import share_confirmations
from ingest.uploads.preview import Counts, UploadPreview, preview_uploads
from ingest.uploads.read import Contents, UploadedCrash, read_upload
from ingest.uploads.receive import new_upload, recent_copy
from ingest.uploads.sender_facts import UploadMetadata, is_confirmed

#: The preview runs in the web process on every edit, so it reads no more than this.
PREVIEW_BYTES = 12 * 1024 * 1024
#: Nor does it start on another file once it holds this many, which a small zip can bring.
PREVIEW_FRAMES = 100_000
CRASHES_SHOWN = 5


@dataclass
class SourcePreview:
    source: Source
    #: Why the source cannot be stored at all.
    refusal: str | None = None
    #: None if it was not read.
    found: UploadPreview | None = None
    #: An upload of the same bytes that the worker has yet to read.
    waiting: Upload | None = None

    @property
    def unshown(self) -> int:
        return self.found.counts.total - len(self.found.first_crashes) if self.found else 0


class Batch:
    """The sources of one save, read as far as a preview's limits allow."""

    def __init__(
        self,
        project: Project,
        sources: list[Source],
        sender: str,
        metadata_of: Callable[[Source], UploadMetadata],
    ) -> None:
        self.project = project
        self._entered_for = metadata_of
        self.previews = [SourcePreview(source, refusal(source)) for source in sources]
        self._read: dict[Upload, SourcePreview] = {}
        self._readings: dict[Upload, tuple[list[UploadedCrash], Contents]] = {}
        room, frames = PREVIEW_BYTES, 0
        for preview in self.previews:
            source = preview.source
            fits = not source.is_cut and source.content.size <= room and frames < PREVIEW_FRAMES
            if preview.refusal or not fits:
                continue
            data, metadata = b"".join(source.chunks()), metadata_of(source)
            upload = new_upload(project, data, name=source.name, metadata=metadata, sender=sender)
            uploaded, contents = read_upload(upload, project)
            self._read[upload], self._readings[upload] = preview, (uploaded, contents)
            room -= len(data)
            frames += len(contents.files) + sum(1 + len(each.crash.frames) for each in uploaded)
        for upload in share_confirmations(self.crashes):
            self._readings[upload] = read_upload(upload, project)

    def metadata_of(self, source: Source) -> UploadMetadata:
        """Return the fields to save a source with, and the versions chosen for its copies."""
        for upload, preview in self._read.items():
            if preview.source is source:
                return cast(UploadMetadata, upload.metadata)
        return self._entered_for(source)

    @property
    def crashes(self) -> list[UploadedCrash]:
        return [each for uploaded, _ in self._readings.values() for each in uploaded]

    def preview(self) -> list[SourcePreview]:
        """Say what becomes of each source. Those that are refused come first."""
        for upload, found in preview_uploads(self.project, self._readings, CRASHES_SHOWN).items():
            self._read[upload].found = found
            self._hide_shared_choices(self._read[upload].source, found)
            earlier = recent_copy(self.project, upload.data) if found.counts.new else None
            if earlier and earlier.status == Upload.Status.PENDING:
                self._read[upload].waiting = earlier
                found.count_all_as_repeats()
        return sorted(self.previews, key=lambda each: not each.refusal)

    def _hide_shared_choices(self, source: Source, found: UploadPreview) -> None:
        """Only the copy on which a version was chosen can undo that."""
        entered = self._entered_for(source)
        for each in found.first_crashes:
            if each.suggestion and each.is_confirmed and not is_confirmed(each.suggestion, entered):
                each.suggestion = None


def frame_sources(previews: list[SourcePreview], project: Project) -> Sources:
    """Find links for every crash that is shown, and lines of source for the first few."""
    return sources_of_all(_shown(previews), project, lines_for=CRASHES_SHOWN)


def total(previews: list[SourcePreview]) -> Counts:
    counts = [each.found.counts for each in previews if each.found]
    return Counts(sum(each.new for each in counts), sum(each.repeats for each in counts))


def devices(previews: list[SourcePreview]) -> list[str | None]:
    """List the device of each crash that is shown."""
    return [crash.device for crash in _shown(previews)]


def _shown(previews: list[SourcePreview]) -> list[Crash]:
    crashes = []
    for preview in previews:
        if preview.found:
            crashes += [each.crash for each in preview.found.first_crashes]
    return crashes
