"""A real SMTP server on loopback, which can encrypt, ask for a login, go down and refuse things."""

import socket
from dataclasses import dataclass
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult


@dataclass
class Received:
    recipients: list[str]
    raw: bytes

    @property
    def message(self):
        return message_from_bytes(self.raw, policy=policy.default)

    @property
    def subject(self):
        return str(self.message["Subject"])

    @property
    def text(self):
        return self.message.get_body(["plain"]).get_content().replace("\r\n", "\n")

    @property
    def html(self):
        return self.message.get_body(["html"]).get_content()

    @property
    def titles(self):
        return [line[2:] for line in self.text.splitlines() if line.startswith("* ")]


class MailServer:
    def __init__(self, *, tls=None, starttls=None, login=None):
        """`tls` or `starttls` is the SSLContext to insist on, and `login` a user and password."""
        self.tls, self.starttls, self.login = tls, starttls, login
        #: Each (user, password) that a client has sent.
        self.logins = []
        self.received = []
        #: Address -> the reply that refuses it.
        self.refusals = {}
        self.sender_reply = self.data_reply = "250 OK"
        self.port = 0
        self._controller = None
        self._reserve_port()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.close()

    def start(self):
        self._reservation.close()
        self._controller = Controller(
            self,
            hostname="127.0.0.1",
            port=self.port,
            ssl_context=self.tls,
            tls_context=self.starttls,
            require_starttls=bool(self.starttls),
            authenticator=self._authenticate,
            # aiosmtpd counts only STARTTLS as encryption, and offers no login without it.
            auth_require_tls=bool(self.starttls) or not self.login,
        )
        self._controller.start()

    def stop(self):
        self.close()
        self._reserve_port()

    def close(self):
        self._reservation.close()
        if self._controller:
            self._controller.stop()
            self._controller = None

    def take(self):
        """Return what has arrived since the last call."""
        taken, self.received = self.received, []
        return taken

    def _reserve_port(self):
        """Bound but not listening, the port refuses connections and nobody else can take it."""
        self._reservation = socket.socket()
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reservation.bind(("127.0.0.1", self.port))
        self.port = self._reservation.getsockname()[1]

    def _authenticate(self, server, session, envelope, mechanism, sent):
        self.logins.append((sent.login.decode(), sent.password.decode()))
        return AuthResult(success=self.logins[-1] == self.login, handled=False)

    async def handle_MAIL(self, server, session, envelope, address, options):
        if self.login and not session.authenticated:
            return "530 Authentication required"
        envelope.mail_from = address
        return self.sender_reply

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        if self.data_reply.startswith("2"):
            self.received.append(Received(envelope.rcpt_tos, envelope.original_content))
        return self.data_reply
