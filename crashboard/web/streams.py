"""Downloads that are made while they are sent."""

from collections.abc import Iterable

from django.http import HttpRequest, StreamingHttpResponse
from django.utils.cache import add_never_cache_headers
from django.utils.http import content_disposition_header


class Stream(StreamingHttpResponse):
    """The gateway asks for each chunk once the client has taken the last, and in any thread.

    So no cursor, transaction or setting of a thread may last from one chunk to the next.
    """


def download(request: HttpRequest, chunks: Iterable[bytes], name: str, content_type: str) -> Stream:
    content = [] if request.method == "HEAD" else chunks
    response = Stream(content, content_type=content_type)
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    # Otherwise nginx would take the whole download at once, and keep it on its disk.
    response["X-Accel-Buffering"] = "no"
    add_never_cache_headers(response)
    return response
