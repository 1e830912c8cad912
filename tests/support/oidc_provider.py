"""A real OpenID provider on loopback: npm's oidc-provider, fetched once."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

from tests.support import needs
from tests.support.servers import Process, eventually, free_port, is_listening

PACKAGE = "oidc-provider@9.16.1"
DEPENDENCIES = ("debug@4.4.3", "jose@6.3.1", "koa@3.3.1")
CLIENT_ID = "crashboard"
CLIENT_SECRET = "a+secret/with%odd=signs"


class Provider:
    """Use it in a `with` statement. oidc_provider.mjs shows which faults it can have."""

    def __init__(self, folder, redirect_uri):
        self.port = free_port()
        # To a browser this is another site than 127.0.0.1, so cookies' SameSite applies.
        self.issuer = f"http://localhost:{self.port}"
        self.settings = {
            "CRASHBOARD_OIDC_ISSUER": self.issuer,
            "CRASHBOARD_OIDC_CLIENT_ID": CLIENT_ID,
            "CRASHBOARD_OIDC_CLIENT_SECRET": CLIENT_SECRET,
        }
        client = {
            "client_id": CLIENT_ID,
            "client_secret": CLIENT_SECRET,
            "redirect_uris": [redirect_uri],
        }
        self._script = {"issuer": self.issuer, "client": client, "people": {}, "faults": {}}
        self._file = folder / "provider.json"
        self._save()
        command = [
            needs.program("node"),
            Path(__file__).with_suffix(".mjs"),
            _package(),
            self._file,
        ]
        self._process = Process(command, folder / "provider.log")

    def __enter__(self):
        self._process.start()
        eventually(lambda: is_listening(self.port) or self._process.popen.poll() is not None)
        assert is_listening(self.port), self._process.output
        return self

    def __exit__(self, *error):
        self._process.stop()

    def set_claims(self, subject, **claims):
        self._script["people"][subject] = claims
        self._save()

    def set_faults(self, faults):
        self._script["faults"] = faults
        self._save()

    def issued_tokens(self):
        return " ".join(re.findall(r"^issued (.*)", self._process.output, re.MULTILINE)).split()

    def _save(self):
        draft = self._file.with_suffix(".new")
        draft.write_text(json.dumps(self._script))
        draft.replace(self._file)


def _package():
    folder = needs.CACHE / PACKAGE
    with needs.cache_lock("npm"):
        if not folder.exists():
            _fetch(folder)
    return folder / "node_modules" / "oidc-provider"


def _fetch(folder):
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        prefix = Path(scratch, "packages")
        command = [
            *(needs.program("npm"), "install", "--prefix", prefix, PACKAGE, *DEPENDENCIES),
            *("--no-save", "--no-package-lock", "--ignore-scripts", "--fetch-retries=0"),
            *("--no-audit", "--no-fund", "--no-update-notifier"),
        ]
        installed = subprocess.run(command, capture_output=True, text=True, timeout=600)
        if installed.returncode:
            needs.unavailable(f"needs {PACKAGE} from npm: {installed.stderr.strip()[-300:]}")
        prefix.replace(folder)
