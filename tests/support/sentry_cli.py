"""The real sentry-cli, pointed at a test's own server."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import needs

#: The newest comes with the development requirements. The other uses the older routes.
OLD, NEW = VERSIONS = ("2.58.6", "3.8.2")


def program(version):
    if version == NEW:
        return needs.program(str(Path(sys.executable).with_name("sentry-cli")))
    path = needs.CACHE / f"sentry-cli-{version}"
    with needs.cache_lock("sentry-cli"):
        if not path.exists():
            _install(version, path)
    return path


def _install(version, path):
    with tempfile.TemporaryDirectory(dir=needs.CACHE) as scratch:
        package = f"sentry-cli=={version}"
        options = ["--only-binary=:all:", "--no-deps", "--retries=0", "--target", scratch]
        command = [sys.executable, "-m", "pip", "install", *options, package]
        installed = subprocess.run(command, capture_output=True, text=True, timeout=600)
        if installed.returncode:
            needs.unavailable(f"needs {package} from pip: {installed.stderr.strip()[-300:]}")
        Path(scratch, "bin", "sentry-cli").replace(path)


class SentryCli:
    """Runs in a folder of its own, where it finds no settings of the user's."""

    def __init__(self, version, url, token, folder, project="default"):
        self.version, self.program, self.folder = version, program(version), folder
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "SENTRY_URL": url,
            "SENTRY_AUTH_TOKEN": token,
            "SENTRY_ORG": "any-name",
            "SENTRY_PROJECT": project,
            "SENTRY_DISABLE_UPDATE_CHECK": "true",
        }

    def run(self, *arguments, status=0, **variables):
        """Return all that a command printed, having checked its exit status."""
        result = subprocess.run(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            env=self.env | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        assert result.returncode == status, result.stdout
        return result.stdout

    def upload(self, *arguments, **options):
        return self.run("debug-files", "upload", *arguments, **options)
