"""Answering with a JSON list that is too long to hold in memory."""

from collections.abc import Iterable
from typing import Any

from django.http import FileResponse, HttpResponse, HttpResponseBase
from rest_framework.renderers import JSONRenderer

from crashboard.web.spool import Spool
from symbols.base.units import MB

MEMORY_BYTES = MB


def response_with_long_list(
    fields: dict[str, Any], name: str, items: Iterable[Any], status: int
) -> HttpResponseBase:
    """Answer with an object of `fields` and then the list `name`, rendered one item at a time.

    All is written before any is sent, so an error on the way still gets its own status.
    """
    renderer = JSONRenderer()
    spool = Spool(MEMORY_BYTES)
    spool.write(renderer.render(fields | {name: []}).removesuffix(b"]}"))
    for number, item in enumerate(items):
        if number:
            spool.write(b",")
        spool.write(renderer.render(item))
    spool.write(b"]}")
    if spool.is_on_disk:
        return FileResponse(spool.rewound(), content_type=renderer.media_type, status=status)
    with spool.rewound() as file:
        return HttpResponse(file.read(), content_type=renderer.media_type, status=status)
