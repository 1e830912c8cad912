"""The e-mail backend for the server in EMAIL_URL."""

import base64
import smtplib
import ssl

from django.conf import settings
from django.core.mail.backends.smtp import EmailBackend

#: What the versions of OpenSSL call a greeting in plain text.
NOT_TLS = {"WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"}
AUTHENTICATED = 235


class Connection(smtplib.SMTP):
    def login(
        self, user: str, password: str, *, initial_response_ok: bool = True
    ) -> tuple[int, bytes]:
        """Send a user or password that is not ASCII as UTF-8 (RFC 4616), which smtplib cannot."""
        if user.isascii() and password.isascii():
            return super().login(user, password, initial_response_ok=initial_response_ok)
        self.ehlo_or_helo_if_needed()
        credentials = base64.b64encode(f"\0{user}\0{password}".encode()).decode()
        code, reply = self.docmd("AUTH", f"PLAIN {credentials}")
        if code != AUTHENTICATED:
            raise smtplib.SMTPAuthenticationError(code, reply)
        return code, reply


class TlsConnection(Connection, smtplib.SMTP_SSL):
    pass


class SmtpBackend(EmailBackend):
    """Django's backend, which for `smtps://` tries STARTTLS where TLS cannot start at once.

    Either way the certificate is checked, and neither password nor mail is sent in the clear.
    """

    @property
    def connection_class(self) -> type[Connection]:
        return TlsConnection if self.use_ssl else Connection

    def open(self) -> bool | None:
        starttls_port = settings.CRASHBOARD_MAIL_STARTTLS_PORT
        try:
            return super().open()
        except OSError as error:
            if not starttls_port or not self._may_offer_starttls(starttls_port, error):
                raise
        self.use_ssl, self.use_tls, self.port = False, True, starttls_port
        return super().open()

    def _may_offer_starttls(self, port: int, error: OSError) -> bool:
        if not self.use_ssl or isinstance(error, smtplib.SMTPException):
            return False
        if isinstance(error, ssl.SSLError):
            return error.reason in NOT_TLS
        # Nothing answered, which is worth another try only on another port.
        return port != self.port
