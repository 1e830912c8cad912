"""The headers that digests and alerts share."""

from email.charset import Charset
from email.header import Header
from urllib.parse import urlsplit
from uuid import UUID

from django.conf import settings


def literal(subject: str) -> str:
    """Encode a subject that holds what a mail client would take for an encoded word."""
    if "=?" not in subject:
        return subject
    return " ".join(Header(subject, Charset("utf-8"), header_name="Subject").encode().split())


def automatic(message_id: UUID) -> dict[str, str]:
    """Identify a mail, and ask out-of-office replies to stay away."""
    return {
        "Message-ID": f"<{message_id.hex}@{own_host()}>",
        "Auto-Submitted": "auto-generated",
        "X-Auto-Response-Suppress": "All",
    }


def own_host() -> str:
    host = urlsplit(settings.CRASHBOARD_URL).hostname or ""
    return host.encode("idna").decode().replace(":", "-")
