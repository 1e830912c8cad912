"""From EMAIL_URL to a mail on a real server, with STARTTLS, TLS and a login."""

from urllib.parse import quote

import pytest
from django.utils import timezone

from crashboard.config.email_url import mail_settings
from crashboard.digests import tasks
from crashboard.digests.models import Digest, Subscription
from tests.support.certificates import Certificate
from tests.support.crashes import tombstone, upload
from tests.support.mail_server import MailServer
from tests.support.servers import Installation

LOGIN = ("ada@example.com", "p@ss/w:rd #1+100%?")
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return Certificate(tmp_path_factory.mktemp("certificate"))


@pytest.fixture
def context(certificate, monkeypatch):
    """The server's side of a certificate that the client trusts."""
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate.path))
    return certificate.server_context


def url_of(scheme, port, login=LOGIN):
    user, password = (quote(part, safe="") for part in login)
    return f"{scheme}://{user}:{password}@127.0.0.1:{port}"


@pytest.fixture
def send(settings, project, subscription):
    """Try to send a digest through an EMAIL_URL, and return its row."""

    def run(url, **overrides):
        settings.CRASHBOARD_MAIL_IS_SET_UP = True
        for name, value in (mail_settings(url) | overrides).items():
            setattr(settings, name, value)
        upload(project, tombstone("a_bug"))
        Subscription.objects.update(next_at=timezone.now())
        tasks.schedule_digests.run()
        tasks.send_digests.run()
        return Digest.objects.get()

    return run


@pytest.mark.parametrize(
    ("scheme", "offered"),
    [("smtp+tls", "starttls"), ("smtp+ssl", "tls"), ("smtps", "tls"), ("smtps", "starttls")],
)
def test_mail_goes_out_encrypted_after_a_login(send, context, scheme, offered):
    with MailServer(**{offered: context}, login=LOGIN) as server:
        assert send(url_of(scheme, server.port)).status == "processed"
    assert [mail.titles for mail in server.received] == [["a_bug"]]
    assert server.logins == [LOGIN]


def test_smtps_with_no_port_goes_on_to_the_port_for_starttls(send, context):
    closed = MailServer()
    with MailServer(starttls=context, login=LOGIN) as server:
        digest = send(url_of("smtps", closed.port), CRASHBOARD_MAIL_STARTTLS_PORT=server.port)
    closed.close()
    assert (digest.status, len(server.received)) == ("processed", 1)


@pytest.mark.parametrize(("scheme", "offered"), [("smtp+tls", "starttls"), ("smtps", "tls")])
def test_a_password_need_not_be_ascii(send, context, scheme, offered):
    login = ("jürgen", "paßwort€")
    with MailServer(**{offered: context}, login=login) as server:
        assert send(url_of(scheme, server.port, login)).status == "processed"


@pytest.mark.parametrize("password", ["wrong", "fälsch"])
def test_a_wrong_password_is_named_and_the_mail_waits(send, context, password):
    with MailServer(starttls=context, login=LOGIN) as server:
        digest = send(url_of("smtp+tls", server.port, ("ada", password)))
    assert (digest.status, server.received) == ("pending", [])
    assert "535" in digest.detail


@pytest.mark.parametrize("scheme", ["smtps", "smtp+tls", "smtp+ssl"])
def test_a_server_that_cannot_encrypt_gets_no_password_and_no_mail(send, scheme):
    with MailServer(login=LOGIN) as server:
        digest = send(url_of(scheme, server.port))
    assert (digest.status, server.logins, server.received) == ("pending", [], [])


@pytest.mark.parametrize("offered", ["tls", "starttls"])
def test_nor_does_one_with_an_unknown_certificate(send, certificate, offered):
    with MailServer(**{offered: certificate.server_context}, login=LOGIN) as server:
        digest = send(url_of("smtps", server.port))
    assert (digest.status, server.logins, server.received) == ("pending", [], [])
    assert "certificate verify failed" in digest.detail


def test_the_command_takes_the_url_from_the_environment(tmp_path, context):
    with MailServer(tls=context, login=LOGIN) as server:
        shell = Installation(tmp_path, EMAIL_URL=url_of("smtps", server.port))
        shell.run("sendtestemail", "team@example.com")
    assert [mail.recipients for mail in server.received] == [["team@example.com"]]
