"""What the paste page was sent."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.core.files.base import ContentFile, File
from django.http import HttpRequest

from ingest.uploads.receive import read_upload_body
from symbols.base.errors import TooLargeError
from symbols.binaries.file_types import HEAD_BYTES, is_build
from symbols.binaries.local_files import PACKAGES

PASTED = "Pasted text"


@dataclass(frozen=True)
class Source:
    """The pasted text or one file, which becomes one upload."""

    content: File[bytes]
    #: What the page knows it by, while files are added and removed.
    id: str = ""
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
        head = next(self.chunks(), b"")[:HEAD_BYTES]
        return is_build(head, self.name) or self.name.lower().endswith(PACKAGES)


def sources(request: HttpRequest) -> list[Source]:
    """List what a request holds.

    The page's script sends the text as a file too. Django limits a form's other fields to 2.5 MB,
    and browsers rewrite their line ends.
    """
    typed = ContentFile(request.POST.get("text", "").encode())
    text = Source(request.FILES.get("text", typed), "text")
    ids = dict(enumerate(request.POST.getlist("file_ids")))
    files = []
    for number, file in enumerate(request.FILES.getlist("files")):
        files.append(Source(file, ids.get(number, str(number)), file.name or ""))
    return [text, *files] if any(chunk.strip() for chunk in text.chunks()) else files


def cut_sources(request: HttpRequest) -> list[Source]:
    heads = request.FILES.getlist("heads")
    return [Source(file, name=file.name or "", is_cut=True) for file in heads]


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
