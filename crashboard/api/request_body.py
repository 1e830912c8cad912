"""Reading an uploaded file from a request as a stream, however it was sent."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from django.http import QueryDict
from rest_framework.exceptions import ParseError
from rest_framework.request import Request

from crashboard.web import passes
from crashboard.web.body_limits import ENVELOPE, BodyLimit
from crashboard.web.request_body import BodyStream, is_form, read_form

#: A body that does not count as large is read in one piece.
CHUNK = passes.LARGE_BODY_BYTES


@dataclass
class Body:
    chunks: Iterable[bytes]
    name: str
    #: The query's parameters, with those of a multipart body.
    fields: QueryDict


@contextmanager
def read_body(request: Request, limit: int, too_large: Callable[[], Exception]) -> Iterator[Body]:
    """Give the multipart field `file`, or else the body itself under any content type."""
    fields = request.query_params.copy()
    passes.limit_body(request, BodyLimit(limit + ENVELOPE, str(too_large())))
    stream = BodyStream(request, limit + ENVELOPE, too_large)
    if not is_form(request.content_type):
        yield Body(iter(partial(stream.read, CHUNK), b""), fields.get("name", ""), fields)
        return
    with read_form(request.content_type, stream.read) as (form, files):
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


def is_on(fields: QueryDict, name: str) -> bool:
    """Read a switch, such as `?wait=1`."""
    return fields.get(name, "").lower() in {"1", "true", "yes"}
