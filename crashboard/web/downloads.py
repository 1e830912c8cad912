"""Sending uploaded files back."""

from typing import IO

from django.http import FileResponse

from symbols.base.text import printable


def attachment(content: IO[bytes], name: str) -> FileResponse:
    """Send untrusted bytes so that a browser saves them, and never renders or runs them."""
    name = printable(name).replace("/", "_").replace("\\", "_")
    response = FileResponse(
        content,
        as_attachment=True,
        filename=name.strip(". ") or "download",
        content_type="application/octet-stream",
    )
    response["Content-Security-Policy"] = "default-src 'none'; sandbox"
    return response
