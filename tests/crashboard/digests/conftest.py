import pytest
from django.utils import timezone

from crashboard.digests import scheduling, tasks
from crashboard.digests.models import Digest, Subscription
from tests.support.crashes import settle
from tests.support.mail_server import MailServer


@pytest.fixture
def project(project):
    """A new project counts as unsettled until a worker has noted its rules."""
    settle()
    project.refresh_from_db()
    return project


@pytest.fixture
def smtp(settings):
    server = MailServer()
    server.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    settings.CRASHBOARD_MAIL_IS_SET_UP = True
    yield server
    server.close()


@pytest.fixture
def subscription(project):
    return Subscription.objects.create(project=project, email="team@example.com")


@pytest.fixture
def next_round(smtp):
    """Let every pause and period pass, run both tasks, and return the mail that arrived."""

    def run():
        Subscription.objects.update(next_at=timezone.now())
        scheduling.make_due(Digest.objects.all())
        tasks.schedule_digests.run()
        tasks.send_digests.run()
        return smtp.take()

    return run
