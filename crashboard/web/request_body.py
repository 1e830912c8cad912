"""Reading a request's body as a stream or as a multipart form, within a limit."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, QueryDict
from django.http.multipartparser import MultiPartParser, MultiPartParserError
from django.utils.datastructures import MultiValueDict
from django.utils.http import parse_header_parameters
from rest_framework.exceptions import ParseError

from crashboard.web.body_limits import ENVELOPE
from crashboard.web.file_forms import SpoolingUploadHandler
from symbols.base.text import printable

Files = MultiValueDict[str, Any]


class BodyStream:
    """A request's body, which must be as long as it was declared, and within a limit."""

    def __init__(
        self, request: HttpRequest, limit: int, too_large: Callable[[], Exception]
    ) -> None:
        self.declared = int(request.META.get("CONTENT_LENGTH") or 0)
        if self.declared > limit:
            raise too_large()
        # Django sees a chunked body as empty, although a WSGI server may have it ready.
        is_chunked = not self.declared and request.META.get("wsgi.input_terminated")
        self.source = request.META["wsgi.input"] if is_chunked else request
        self.limit = limit
        self.too_large = too_large
        self.size = 0

    def read(self, size: int) -> bytes:
        chunk: bytes = self.source.read(size)
        self.size += len(chunk)
        if self.size > self.limit:
            raise self.too_large()
        if not chunk and self.size < self.declared:
            raise ParseError(
                f"The body ended after {self.size:,} of {self.declared:,} bytes. Send it again."
            )
        return chunk


class _WithTail:
    """Remembers the last bytes that were read."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read
        self.tail = b""

    def read(self, size: int) -> bytes:
        chunk = self._read(size)
        self.tail = (self.tail + chunk[-ENVELOPE:])[-ENVELOPE:]
        return chunk


class _Parser(MultiPartParser):
    def sanitize_file_name(self, file_name: str) -> str | None:
        """Django's own would also drop most spaces, joiners and recent emoji."""
        name = printable(file_name.replace("\\", "/").rpartition("/")[2])
        return None if name in {"", ".", ".."} else name


def is_form(content_type: str) -> bool:
    return content_type.lower().startswith("multipart/form-data")


@contextmanager
def read_form(content_type: str, read: Callable[[int], bytes]) -> Iterator[tuple[QueryDict, Files]]:
    """Give the plain fields and the files of a multipart body, and close the files afterwards."""
    stream: Any = _WithTail(read)
    # The parser reads to the stream's end, and needs a length only to know that there is a body.
    meta = {"CONTENT_TYPE": content_type, "CONTENT_LENGTH": 1}
    try:
        fields, files = _Parser(meta, stream, [SpoolingUploadHandler()]).parse()
    except (MultiPartParserError, SuspiciousOperation) as error:
        raise ParseError(f"The multipart body cannot be read: {error}") from None
    with ExitStack() as stack:
        for _, uploaded in files.lists():
            for file in uploaded:
                stack.callback(file.close)
        # Django takes the end of the stream for the end of the file.
        boundary = parse_header_parameters(content_type)[1]["boundary"]
        if f"--{boundary}--".encode() not in stream.tail:
            raise ParseError("The multipart body ends before its last boundary. Send it again.")
        yield fields, files
