from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from crashboard.accounts import password_links
from crashboard.accounts.models import User
from crashboard.management.installation_command import InstallationCommand


class Command(InstallationCommand):
    help = "Print a link that sets a user's password and signs them in."
    may_create = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *, username: str, **options: Any) -> None:
        user = User.objects.filter(username=username, is_active=True).first()
        if not user:
            raise CommandError(f"There is no active user {username!r}.")
        self.stdout.write(password_links.password_link(user))
