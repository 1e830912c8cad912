"""Handing one mail to the server that digests also use."""

from contextlib import suppress

from django.conf import settings
from django.core.mail import EmailMessage, get_connection

from crashboard.alerts.transport.outcome import Outcome, Result
from crashboard.digests.mail import smtp_errors
from crashboard.digests.sending import WRITTEN_TO_FILE


def send(mail: EmailMessage) -> Outcome:
    mail.connection = get_connection()
    try:
        mail.connection.open()
        mail.send()
    except OSError as error:
        reason = smtp_errors.reason(error)
        if smtp_errors.is_final(error):
            return Outcome(Result.REFUSED, f"The mail server refused the mail: {reason}")
        return Outcome(Result.NOT_NOW, f"The mail could not be sent: {reason}")
    finally:
        # A server that took the mail and then drops the connection has still taken it.
        with suppress(OSError):
            mail.connection.close()
    return Outcome(Result.SENT, "" if settings.CRASHBOARD_MAIL_IS_SET_UP else WRITTEN_TO_FILE)
