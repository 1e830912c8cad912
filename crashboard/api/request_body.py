"""Reading an uploaded file from a request as a stream, however it was sent."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import QueryDict
from django.http.multipartparser import MultiPartParser, MultiPartParserError
from django.utils.datastructures import MultiValueDict
from django.utils.http import parse_header_parameters
from rest_framework.exceptions import ParseError
from rest_framework.request import Request

from crashboard.web import passes
from crashboard.web.body_limits import ENVELOPE, BodyLimit
from crashboard.web.file_forms import SpoolingUploadHandler
from symbols.base.text import printable

#: A body that does not count as large is read in one piece.
CHUNK = passes.LARGE_BODY_BYTES


@dataclass
class Body:
    chunks: Iterable[bytes]
    name: str
    #: The query's parameters, with those of a multipart body.
    fields: QueryDict


class _Stream:
    """A request's body, which must be as long as it was declared, and within a limit."""

    def __init__(self, request: Request, limit: int, too_large: Callable[[], Exception]) -> None:
        self.declared = int(request.META.get("CONTENT_LENGTH") or 0)
        if self.declared > limit:
            raise too_large()
        # Django sees a chunked body as empty, although a WSGI server may have it ready.
        is_chunked = not self.declared and request.META.get("wsgi.input_terminated")
        self.source = request.META["wsgi.input"] if is_chunked else request
        self.limit = limit
        self.too_large = too_large
        self.size = 0
        #: The last bytes that were read.
        self.tail = b""

    def read(self, size: int) -> bytes:
        chunk: bytes = self.source.read(size)
        self.size += len(chunk)
        if self.size > self.limit:
            raise self.too_large()
        if not chunk and self.size < self.declared:
            raise ParseError(
                f"The body ended after {self.size:,} of {self.declared:,} bytes. Send it again."
            )
        self.tail = (self.tail + chunk[-ENVELOPE:])[-ENVELOPE:]
        return chunk


class _Parser(MultiPartParser):
    def sanitize_file_name(self, file_name: str) -> str | None:
        """Django's own would also drop most spaces, joiners and recent emoji."""
        name = printable(file_name.replace("\\", "/").rpartition("/")[2])
        return None if name in {"", ".", ".."} else name


@contextmanager
def read_body(request: Request, limit: int, too_large: Callable[[], Exception]) -> Iterator[Body]:
    """Give the multipart field `file`, or else the body itself under any content type."""
    fields = request.query_params.copy()
    passes.limit_body(request, BodyLimit(limit + ENVELOPE, str(too_large())))
    stream = _Stream(request, limit + ENVELOPE, too_large)
    if not request.content_type.lower().startswith("multipart/form-data"):
        yield Body(iter(partial(stream.read, CHUNK), b""), fields.get("name", ""), fields)
        return
    with ExitStack() as stack:
        form, files = _parse(request, stream)
        for _, uploaded in files.lists():
            for file in uploaded:
                stack.callback(file.close)
        _require_last_boundary(request, stream)
        for name, values in form.lists():
            fields.setlist(name, fields.getlist(name) + values)
        sent = files.getlist("file")
        if len(sent) > 1:
            raise ParseError("Send one file a request, or a zip of several.")
        if sent:
            yield Body(sent[0].chunks(CHUNK), sent[0].name, fields)
        elif "file" in form:
            yield Body([str(form["file"]).encode()], "", fields)
        else:
            raise ParseError("The form has no field `file`. With curl, use -F file=@PATH.")


def _parse(request: Request, stream: Any) -> tuple[QueryDict, MultiValueDict[str, Any]]:
    # The parser reads to the stream's end, and needs a length only to know that there is a body.
    meta = {"CONTENT_TYPE": request.content_type, "CONTENT_LENGTH": stream.limit}
    try:
        return _Parser(meta, stream, [SpoolingUploadHandler()]).parse()
    except (MultiPartParserError, SuspiciousOperation) as error:
        raise ParseError(f"The multipart body cannot be read: {error}") from None


def _require_last_boundary(request: Request, stream: _Stream) -> None:
    """Django takes the end of the stream for the end of the file."""
    boundary = parse_header_parameters(request.content_type)[1]["boundary"]
    if f"--{boundary}--".encode() not in stream.tail:
        raise ParseError("The multipart body ends before its last boundary. Send it again.")
