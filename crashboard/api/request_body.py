"""Reading an uploaded file from a request as a stream, however it was sent."""

import tempfile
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

CHUNK = 1024 * 1024
#: Room for a multipart body's boundaries and other fields.
ENVELOPE = 64 * 1024


@dataclass
class Body:
    chunks: Iterable[bytes]
    name: str
    #: The query's parameters, with those of a multipart body.
    fields: QueryDict
    #: The server ends a chunked body that broke off just as it ends a whole one.
    may_be_cut_off: bool = False


@contextmanager
def read_body(request: Request, limit: int, too_large: Callable[[], Exception]) -> Iterator[Body]:
    """Give the multipart field `file`, or else the body itself under any content type."""
    fields = request.query_params.copy()
    chunks = _stream(request, limit + ENVELOPE, too_large)
    if not request.content_type.lower().startswith("multipart/form-data"):
        yield Body(chunks, fields.get("name", ""), fields, may_be_cut_off=_is_chunked(request))
        return
    with ExitStack() as stack:
        spool = stack.enter_context(tempfile.SpooledTemporaryFile(CHUNK))
        for chunk in chunks:
            spool.write(chunk)
        form, files = _parse(request, spool)
        for _, uploaded in files.lists():
            for file in uploaded:
                stack.callback(file.close)
        for name, values in form.lists():
            fields.setlist(name, fields.getlist(name) + values)
        sent = files.getlist("file")
        if len(sent) > 1:
            raise ParseError("Send one file a request, or a zip of several.")
        if sent:
            yield Body(sent[0].chunks(), sent[0].name, fields)
        elif "file" in form:
            yield Body([str(form["file"]).encode()], "", fields)
        else:
            raise ParseError("The form has no field `file`. With curl, use -F file=@PATH.")


def _parse(request: Request, spool: Any) -> tuple[QueryDict, MultiValueDict[str, Any]]:
    meta = {"CONTENT_TYPE": request.content_type, "CONTENT_LENGTH": spool.tell()}
    spool.seek(max(0, spool.tell() - ENVELOPE))
    tail = spool.read()
    spool.seek(0)
    try:
        parser = MultiPartParser(meta, spool, request.upload_handlers)
        # Django would take the end of the stream for the end of the file.
        boundary = parse_header_parameters(request.content_type)[1]["boundary"]
        if f"--{boundary}--".encode() not in tail:
            raise ParseError("The multipart body ends before its last boundary. Send it again.")
        return parser.parse()
    except (MultiPartParserError, SuspiciousOperation) as error:
        raise ParseError(f"The multipart body cannot be read: {error}") from None


def _stream(request: Request, limit: int, too_large: Callable[[], Exception]) -> Iterator[bytes]:
    declared = int(request.META.get("CONTENT_LENGTH") or 0)
    if declared > limit:
        raise too_large()
    # Django sees a chunked body as empty, although the server has it ready.
    stream = request.META["wsgi.input"] if _is_chunked(request) else request
    size = 0
    for chunk in iter(partial(stream.read, CHUNK), b""):
        size += len(chunk)
        if size > limit:
            raise too_large()
        yield chunk
    if size < declared:
        raise ParseError(f"The body ended after {size:,} of {declared:,} bytes. Send it again.")


def _is_chunked(request: Request) -> bool:
    has_length = int(request.META.get("CONTENT_LENGTH") or 0)
    return not has_length and bool(request.META.get("wsgi.input_terminated"))
