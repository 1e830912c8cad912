"""The e-mail backend for an installation with no mail server."""

import uuid
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend
from django.utils import timezone


class EmlBackend(BaseEmailBackend):
    """Write each mail to a file that a mail client opens, until SMTP is set up."""

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        folder = Path(settings.EMAIL_FILE_PATH)
        folder.mkdir(parents=True, exist_ok=True)
        for mail in email_messages:
            draft = folder / f"{timezone.now():%Y%m%d-%H%M%S-%f}-{uuid.uuid4().hex[:6]}.tmp"
            draft.write_bytes(mail.message().as_bytes().replace(b"\n", b"\r\n"))
            # Whoever watches the folder never sees half a mail.
            draft.rename(draft.with_suffix(".eml"))
        return len(email_messages)
