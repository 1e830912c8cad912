"""Reading what an SDK sent, within the limit on uploads."""

import io
from contextlib import suppress
from functools import cached_property

from django.conf import settings
from django.http import HttpRequest

from crashboard.sentry import encodings
from crashboard.sentry.refusals import RefusalError, broken, too_large
from crashboard.web import passes
from crashboard.web.body_limits import BodyLimit
from crashboard.web.request_body import BodyStream


class Body:
    def __init__(self, request: HttpRequest) -> None:
        self._request = request
        self._encoding = request.META.get("HTTP_CONTENT_ENCODING", "")

    @cached_property
    def as_sent(self) -> bytes:
        limit = settings.CRASHBOARD_MAX_UPLOAD_BYTES
        passes.limit_body(self._request, BodyLimit(limit, str(_too_large())))
        stream, data = BodyStream(self._request, limit, _too_large), io.BytesIO()
        while chunk := stream.read(passes.LARGE_BODY_BYTES):
            data.write(chunk)
        return data.getvalue()

    def plain(self) -> bytes:
        if not self.as_sent:
            raise broken("The body is empty.")
        return decompress(self._request, self.as_sent, self._encoding)

    def plain_start(self, size: int) -> bytes:
        """Return about so many bytes, or as many as there are, without inviting the rest."""
        start, plain = passes.start_of_body(self._request) or self.as_sent, io.BytesIO()
        with suppress(RefusalError):
            for piece in encodings.decode(start, self._encoding):
                plain.write(piece[:size])
                if plain.tell() >= size:
                    break
        return plain.getvalue()


def decompress(request: HttpRequest, data: bytes, encoding: str) -> bytes:
    plain = io.BytesIO()
    for piece in encodings.decode(data, encoding):
        size = plain.tell() + len(piece)
        if size > settings.CRASHBOARD_MAX_UPLOAD_BYTES:
            raise _too_large()
        if size > passes.LARGE_BODY_BYTES:
            passes.count_as_large(request)
        plain.write(piece)
    return plain.getvalue()


def _too_large() -> RefusalError:
    return too_large(
        f"A request may hold {settings.CRASHBOARD_MAX_UPLOAD_BYTES:,} bytes, also after "
        "decompression (CRASHBOARD_MAX_UPLOAD_BYTES)."
    )
