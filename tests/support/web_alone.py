"""The web server with no worker behind it, and with times that suit a test."""

import os
import resource
import sys
from contextlib import suppress
from pathlib import Path

import django
import httpx

from tests.support import needs
from tests.support.servers import Process, Server, eventually, is_listening

PASSWORD = "correct horse battery"
#: What macOS gives a new process.
OPEN_FILES = 256


class WebAlone(Server):
    """Uploads stay pending until `process_uploads`. Use it in a `with` statement."""

    password = PASSWORD

    def __init__(self, data, deadline_seconds=20, **settings):
        super().__init__(data, DJANGO_SETTINGS_MODULE="crashboard.settings", **settings)
        self.env["TEST_DEADLINE_SECONDS"] = str(deadline_seconds)

    def __enter__(self):
        self.copy_migrated_database()
        command = [sys.executable, "-m", __name__, str(self.port)]
        log = self.data.parent / "web.log"
        self.serve = Process(command, log, env=self.env, cwd=needs.ROOT).start()
        try:
            eventually(lambda: is_listening(self.port) or self.serve.popen.poll() is not None)
            assert is_listening(self.port), self.serve.output
        except BaseException:
            self.serve.stop()
            raise
        self.authorization = {"Authorization": f"Bearer {self.serve.output.split()[0]}"}
        self.api = httpx.Client(
            base_url=f"{self.url}/api/v1/",
            # The server may close an idle connection just as it is used again.
            headers=self.authorization | {"Connection": "close"},
            timeout=90,
            trust_env=False,
        )
        return self

    def uploads(self):
        return self.api.get("projects/default/uploads/?limit=1000").json()["results"]

    def spools(self):
        """List the files that the server has open in its cache folder. This needs Linux."""
        targets = []
        for process in self.serve.descendants():
            for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                with suppress(FileNotFoundError):
                    targets.append(descriptor.readlink())
        return [target for target in targets if target.parent == self.data / "cache"]

    def process_uploads(self):
        self.python("from ingest import pipeline; pipeline.process_pending()")


def _adjust_waits():
    from crashboard.api.views import uploads
    from symbols.base import deadline

    deadline.SECONDS = int(os.environ["TEST_DEADLINE_SECONDS"])
    uploads.WAIT_SECONDS = 300


def _install():
    from django.db import connection

    from crashboard import installation
    from crashboard.accounts.models import Role, Token, User

    installation.prepare()
    User.objects.create_user("admin", password=PASSWORD, role=Role.ADMIN)
    print(Token.issue(["admin"]), flush=True)
    connection.close()


if __name__ == "__main__":
    from crashboard.runtime.web_server import run_web

    django.setup()
    _adjust_waits()
    _install()
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, hard_limit))
    run_web("127.0.0.1", int(sys.argv[1]))
