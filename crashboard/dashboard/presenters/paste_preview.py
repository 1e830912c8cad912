"""What the paste page was sent, and what would become of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from django.core.files.base import ContentFile, File
from django.http import HttpRequest

from ingest.facts import Metadata
from ingest.models import Project, Upload
from ingest.uploads.preview import Preview, preview_upload
from ingest.uploads.receive import read_upload_body, recent_copy
from symbols.base.errors import TooLargeError
from symbols.binaries.file_types import is_build
from symbols.binaries.local_files import PACKAGES

PASTED = "Pasted text"
#: The preview runs in the web process on every edit, so it reads no more than this.
PREVIEW_BYTES = 12 * 1024 * 1024
CRASHES_SHOWN = 5


@dataclass(frozen=True)
class Source:
    """The pasted text or one file, which becomes one upload."""

    content: File[bytes]
    #: Empty for the pasted text.
    name: str = ""
    #: The page sent only its start, because it is too large to preview.
    is_cut: bool = False

    def __str__(self) -> str:
        return self.name or PASTED

    def chunks(self) -> Iterator[bytes]:
        return self.content.chunks()

    @property
    def is_build(self) -> bool:
        head = next(self.chunks(), b"")[:8]
        return is_build(head, self.name) or self.name.lower().endswith(PACKAGES)


@dataclass(frozen=True)
class SourcePreview:
    source: Source
    shown: list[Preview] = field(default_factory=list)
    crash_count: int = 0
    #: Why there is no crash.
    detail: str | None = None
    #: Why the source cannot be stored at all.
    refusal: str | None = None
    #: An upload of the same bytes.
    earlier: Upload | None = None

    @property
    def unshown(self) -> int:
        return self.crash_count - len(self.shown)


def sources(request: HttpRequest) -> list[Source]:
    """List what a request holds.

    The page's script sends the text as a file too. Django limits a form's other fields to 2.5 MB,
    and browsers rewrite their line ends.
    """
    typed = ContentFile(request.POST.get("text", "").encode())
    text = Source(request.FILES.get("text", typed))
    files = [Source(file, file.name or "") for file in request.FILES.getlist("files")]
    return [text, *files] if any(chunk.strip() for chunk in text.chunks()) else files


def cut_sources(request: HttpRequest) -> list[Source]:
    return [Source(file, file.name or "", is_cut=True) for file in request.FILES.getlist("heads")]


def preview_sources(
    project: Project, sent: list[Source], metadata: Metadata
) -> Iterator[SourcePreview]:
    """Preview each source, as far as `PREVIEW_BYTES` reaches."""
    room = PREVIEW_BYTES
    for source in sent:
        if reason := refusal(source):
            yield SourcePreview(source, refusal=reason)
        elif source.is_cut or source.content.size > room:
            yield SourcePreview(source)
        else:
            room -= source.content.size
            data = b"".join(source.chunks())
            found = preview_upload(project, data, metadata, CRASHES_SHOWN)
            yield SourcePreview(source, *found, earlier=recent_copy(project, data))


def refusal(source: Source) -> str | None:
    if source.is_build:
        return "This is a build, not a crash report."
    if not source.content.size:
        return "The file is empty."
    try:
        if not source.is_cut:
            read_upload_body(source.chunks())
    except TooLargeError as error:
        return str(error)
    return None
