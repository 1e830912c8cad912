import os
import shlex
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection

from crashboard import installation
from crashboard.accounts.models import Scope, Token
from crashboard.config import data_folder
from crashboard.management.installation_command import InstallationCommand
from crashboard.management.server_options import add_address_arguments, require_address
from crashboard.runtime import serve
from ingest.models import Project

EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Command(InstallationCommand):
    help = "Migrate, then run the web server, the worker and the scheduler until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        require_address(host, port)
        local_host = EVERYWHERE.get(host, host)
        url = settings.CRASHBOARD_URL
        if not os.environ.get("CRASHBOARD_URL"):
            url = f"http://[{local_host}]:{port}" if ":" in host else f"http://{local_host}:{port}"
            data_folder.remember(settings.CRASHBOARD_DATA, "url", url)
            if host in EVERYWHERE:
                self.stderr.write("Set CRASHBOARD_URL to the address that other machines use.")
        mail = "smtp" if settings.CRASHBOARD_MAIL_IS_SET_UP else "files"
        data_folder.remember(settings.CRASHBOARD_DATA, "mail_route", mail)
        greeting = self.greeting(url)
        connection.close()
        serve.take_over(host, port, local_host, greeting)

    def greeting(self, url: str) -> str:
        command = _own_command()
        project = Project.objects.order_by("is_demo", "pk").first()
        if password := installation.create_first_admin():
            sign_in = (
                f"Sign in as admin with the password {password}\n  It is shown only this once."
            )
            token = Token.issue([Scope.UPLOAD], project=project, name="First start")
        else:
            sign_in = f"Sign in with your account. To reset it: {command} passwordlink admin"
            token = f"$({command} token --scope upload)"
        return (
            f"\nCrashboard is running at {url}\n\n"
            f"  {sign_in}\n\n"
            "  Upload a crash:\n"
            f'  curl -H "Authorization: Bearer {token}" --data-binary @tombstone.txt '
            f'"{url}/api/v1/projects/{project.slug if project else "SLUG"}/uploads/?wait=1"\n\n'
            f"  The data is in {settings.CRASHBOARD_DATA}. Ctrl-C stops the server.\n"
        )


def _own_command() -> str:
    """Return a command line that reaches this installation from any shell."""
    script = Path(sys.executable).with_name("crashboard")
    words = [str(script)] if script.exists() else [sys.executable, "-m", "crashboard"]
    if os.environ.get("CRASHBOARD_DATA"):
        words = ["env", f"CRASHBOARD_DATA={settings.CRASHBOARD_DATA}", *words]
    return shlex.join(words)
