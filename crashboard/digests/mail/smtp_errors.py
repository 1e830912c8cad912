"""What a failure to hand over a mail means, and how to word it."""

from collections.abc import Iterable
from smtplib import SMTPDataError, SMTPRecipientsRefused, SMTPResponseException

from crashboard.display.wording import one_line


def is_final(error: OSError) -> bool:
    """A 5xx to the recipient or the content. One to the sender is a fault in the set-up."""
    about_this_mail = isinstance(error, SMTPRecipientsRefused | SMTPDataError)
    return about_this_mail and all(code >= 500 for code, _ in _replies(error))


def _replies(error: OSError) -> Iterable[tuple[int, bytes | str]]:
    if isinstance(error, SMTPRecipientsRefused):
        return error.recipients.values()
    return [(error.smtp_code, error.smtp_error)] if isinstance(error, SMTPResponseException) else []


def reason(error: OSError) -> str:
    replies = " ".join(
        f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}"
        for code, text in _replies(error)
    )
    return one_line(replies or error.strerror or str(error) or type(error).__name__, 300)
