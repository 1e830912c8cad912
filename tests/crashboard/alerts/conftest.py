from ipaddress import ip_network

import pytest

from crashboard.alerts.models import CHANNEL_EVENTS
from tests.support.mail_server import MailServer
from tests.support.receiver import Receiver


@pytest.fixture
def receiver(settings):
    settings.CRASHBOARD_WEBHOOK_NETWORKS = [ip_network("127.0.0.1/32")]
    with Receiver() as running:
        yield running


@pytest.fixture
def add_channel(project, receiver):
    def add(type="webhook", **fields):
        target = {"email": "team@example.com"} if type == "mail" else {"url": receiver.url}
        return project.channels.create(**{"type": type, "events": CHANNEL_EVENTS} | target | fields)

    return add


@pytest.fixture
def channel(add_channel):
    return add_channel()


@pytest.fixture
def smtp(settings):
    with MailServer() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        settings.CRASHBOARD_MAIL_IS_SET_UP = True
        yield server
