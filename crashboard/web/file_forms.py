"""Taking multipart forms that hold large files."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from crashboard.web import passes
from crashboard.web.body_limits import BodyLimit
from crashboard.web.spool import Spool

View = TypeVar("View", bound=Callable[..., HttpResponseBase])

#: For each file of a form.
MEMORY_BYTES = 256 * 1024


class SpoolingUploadHandler(FileUploadHandler):
    """Keep a form's files in spools. Django's own handlers use the system's temporary folder."""

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self.spool = Spool(MEMORY_BYTES)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.spool.write(raw_data)

    def file_complete(self, file_size: int) -> UploadedFile[bytes]:
        return UploadedFile(self.spool.rewound(), self.file_name, self.content_type, file_size)


def takes_files(limit: Callable[[], BodyLimit]) -> Callable[[View], View]:
    """Let a page take a large form. Put this below the decorators that decide who may send one.

    The CSRF check reads the form, so it moves from the middleware to here, behind those checks.
    """

    def decorate(view: View) -> View:
        protected = csrf_protect(view)

        @csrf_exempt
        @wraps(view)
        def prepared(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            passes.limit_body(request, limit())
            request.upload_handlers = [SpoolingUploadHandler(request)]
            return protected(request, *args, **kwargs)

        return cast(View, prepared)

    return decorate
