"""Stored builds for debuggers, by elfutils' debuginfod protocol."""

from django.db.models import Q
from django.http import FileResponse
from rest_framework.exceptions import NotFound
from rest_framework.request import Request

from crashboard.accounts.models import Scope
from crashboard.api.views.base import View
from crashboard.web.downloads import attachment
from symbols.base import storage
from symbols.binaries.contents import FileKind
from symbols.models import BuildFile


class _Download(View):
    scopes = {"GET": (Scope.SYMBOLS,)}
    schema = None
    #: What a file needs to serve as this part of a build, and that in words.
    condition: Q
    wanted: str

    def get(self, request: Request, build_id: str) -> FileResponse:
        """Send the richest file that will do."""
        binaries = BuildFile.objects.filter(kind=FileKind.BINARY, build__build_id=build_id.lower())
        for file in binaries.filter(self.condition):
            try:
                response = attachment(storage.stream(str(file.file)), file.name)
            except FileNotFoundError:
                continue
            response["Content-Length"] = file.size
            response["Cache-Control"] = "private"
            return response
        raise NotFound(f"No stored file of the build {build_id} has {self.wanted}.")


class DebugInfo(_Download):
    condition = Q(has_lines=True) | Q(has_symbols=True)
    wanted = "debug information or a symbol table"


class Executable(_Download):
    condition = Q(has_code=True)
    wanted = "its code"
