import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db.models import Q, QuerySet
from django.utils import timezone

from crashboard.alerts.triggers import checking
from crashboard.changes import apply_pending
from crashboard.config import data_folder
from crashboard.digests import scheduling, sending
from crashboard.digests.models import Digest, Subscription
from crashboard.management.installation_command import InstallationCommand
from ingest.traces.outdated import find_outdated
from ingest.traces.refresh import refresh_pending

#: How long to wait for what a running worker has taken on.
WAIT_SECONDS = 30


class Command(InstallationCommand):
    help = "Send the digests that are due."
    may_create = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--now", action="store_true", help="Do not wait for the schedule.")

    def handle(self, *, now: bool, **options: Any) -> None:
        checking.catch_up(WAIT_SECONDS)  # The latest crashes may be a spike.
        started_at = timezone.now()
        unsent = Digest.objects.filter(status=Digest.Status.PENDING).values_list("pk", flat=True)
        digests = Digest.objects.filter(Q(pk__in=list(unsent)) | Q(created_at__gte=started_at))
        if now:
            scheduling.make_due(digests)
            Subscription.objects.filter(next_at__gt=started_at).update(next_at=started_at)
        _send_all(digests)
        self._report(digests)

    def _report(self, digests: QuerySet[Digest]) -> None:
        problems = [
            f"{subscription.email}: held back until {subscription.project.slug} is regrouped."
            for subscription in scheduling.due().exclude(held_since=None)
        ]
        for digest in digests.select_related("subscription__project").order_by("created_at"):
            email, slug = digest.subscription.email, digest.subscription.project.slug
            if digest.status == Digest.Status.PROCESSED:
                self.stdout.write(f"Sent to {email} about {slug}: {digest.summary or 'a test'}.")
            else:
                problems.append(f"{email}: {digest.detail or 'no worker has sent it yet.'}")
        if problems:
            raise CommandError("\n".join(["Not sent, and kept for later:", *problems]))
        if not digests.exists():
            self.stdout.write("Nothing to send.")
        elif digests.filter(detail=sending.WRITTEN_TO_FILE).exists():
            self.stdout.write(f"EMAIL_URL is not set, so mail goes to {settings.EMAIL_FILE_PATH}.")


def _only_the_server_can_send() -> bool:
    """Without the server's EMAIL_URL, this process would divert real mail into files."""
    server_route = data_folder.remembered(settings.CRASHBOARD_DATA, "mail_route")
    return server_route == "smtp" and not settings.CRASHBOARD_MAIL_IS_SET_UP


def _send_all(digests: QuerySet[Digest]) -> None:
    """Do what the scheduler and the workers would, whether or not they are running."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        scheduling.schedule_due()
        if not _only_the_server_can_send():
            sending.send_pending()
        under_way = digests.filter(Q(claim__isnull=False) | Q(due_at__isnull=False, tried_at=None))
        if not (under_way.exists() or scheduling.due().exists()) or time.monotonic() > deadline:
            return
        find_outdated()
        if not (refresh_pending() or apply_pending()):
            time.sleep(0.1)
