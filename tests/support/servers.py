"""Real Crashboard processes for tests, each on a loopback port and a folder of its own."""

import itertools
import os
import random
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import httpx
import psutil

from tests.support import migrated

CRASHBOARD = str(Path(sys.executable).with_name("crashboard"))
_numbers = itertools.count(1)


def _own_ports():
    """Give each pytest-xdist worker its own ports, so that none takes that of a stopped server."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    workers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
    ports = range(20_000 + worker, 32_000, workers)
    return random.SystemRandom().sample(ports, len(ports))


_ports = itertools.cycle(_own_ports())


def free_port():
    """Return a port below those that the system lends to clients, so a restart finds it free."""
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", next(_ports)))
            return probe.getsockname()[1]


def eventually(check, seconds=300, pause=0.05):
    """Return the check's first true result. The time only bounds a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"never became true: {check}"
        time.sleep(pause)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Process:
    """A process whose output goes to a file, and that is stopped with all its descendants."""

    def __init__(self, command, log, **options):
        self.command, self.log, self.options = command, Path(log), options
        self.popen = None

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def start(self):
        with self.log.open("ab") as log:
            self.popen = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options
            )
        return self

    def descendants(self):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(self.popen.pid).children(recursive=True)
        return []

    def stop(self, how=signal.SIGTERM):
        if self.popen.poll() is not None:
            return
        family = self.descendants()
        self.popen.send_signal(how)
        with suppress(subprocess.TimeoutExpired):
            self.popen.wait(20)
        for process in (self.popen, *family):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.popen.wait()


class Installation:
    """A data folder and settings, and the commands that run on them."""

    def __init__(self, data, command=CRASHBOARD, **settings):
        self.data, self.command = Path(data), command
        self.data.mkdir(parents=True, exist_ok=True)
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("CRASHBOARD_", "AWS_", "CELERY_"))
            and name not in {"DATABASE_URL", "DJANGO_SETTINGS_MODULE", "EMAIL_URL", "PYTHONPATH"}
        }
        self.env = inherited | {"CRASHBOARD_DATA": str(data)} | settings

    def copy_migrated_database(self):
        migrated.fill(self.data, self.env.get("DATABASE_URL"))

    def attempt(self, *arguments, input=None):
        command = [self.command, *map(str, arguments)]
        return subprocess.run(
            command, env=self.env, cwd=self.data, input=input, capture_output=True, text=True
        )

    def run(self, *arguments):
        """Run a command that must succeed, and return what it printed."""
        result = self.attempt(*arguments)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout.strip()

    def python(self, code):
        return self.run("shell", "--verbosity", "0", "--command", code)

    def process(self, *arguments):
        log = self.data.parent / f"{arguments[0]}-{next(_numbers)}.log"
        return Process([self.command, *map(str, arguments)], log, env=self.env, cwd=self.data)


class Server(Installation):
    """`crashboard serve`. Use it in a `with` statement.

    With `migrates`, it starts on an empty database, as a user's does.
    """

    def __init__(self, data, migrates=False, **settings):
        super().__init__(data, **settings)
        self.migrates = migrates
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        if not self.migrates:
            self.copy_migrated_database()
        self.serve = self.process("serve", "--port", self.port).start()
        try:
            eventually(lambda: "Ctrl-C" in self.serve.output or self.serve.popen.poll() is not None)
            assert "Ctrl-C" in self.serve.output, self.serve.output
            if match := re.search(r"with the password (\S+)", self.serve.output):
                self.password = match[1]
            self.api = api_client(self.url, self.run("token", "--scope", "admin"))
        except BaseException:
            self.serve.stop()
            raise
        return self

    def __exit__(self, *error):
        self.api.close()
        self.serve.stop()

    @cached_property
    def session(self):
        """The cookies of one sign-in as the admin, which tests share because it is slow."""
        with httpx.Client(base_url=self.url, trust_env=False, timeout=90) as browser:
            sign_in(browser, self.password)
            return dict(browser.cookies)

    def new_project(self):
        slug = f"app-{next(_numbers)}"
        form = {"name": slug, "timezone": "UTC", "apple_platform": "iOS"}
        form["csrfmiddlewaretoken"] = self.session["csrftoken"]
        response = httpx.post(
            f"{self.url}/new-project/", data=form, cookies=self.session, trust_env=False, timeout=90
        )
        assert response.headers.get("Location") == f"/projects/{slug}/", response.text
        return Site(self, slug)


def api_client(url, token):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.Client(base_url=f"{url}/api/v1/", headers=headers, timeout=90, trust_env=False)


class Site:
    """A project on a running server."""

    def __init__(self, server, slug):
        self.server, self.slug, self.api = server, slug, server.api
        self.url = f"{server.url}/projects/{slug}/"

    def upload(self, text, **fields):
        """Upload a report and return its Upload once that is processed or rejected."""
        route = f"projects/{self.slug}/uploads/"
        response = self.api.post(route, content=text, params={"wait": 1, **fields})
        assert response.status_code in {200, 201, 202, 422}, response.text
        return self.finished(response.json())

    def upload_build(self, path, **fields):
        response = self.api.post(
            "builds/", files={"file": (path.name, path.read_bytes())}, data=fields
        )
        assert response.status_code == 202, response.text
        return self.finished(response.json())

    def finished(self, job):
        def done():
            current = self.api.get(job["url"]).json()
            return current["status"] != "pending" and current

        return job if job["status"] != "pending" else eventually(done)

    def turn_joining_off(self):
        """Keep similar stacks in issues of their own, for a test that is about something else."""
        response = self.api.patch(f"projects/{self.slug}/", json={"joins_similar_stacks": False})
        assert response.status_code == 200, response.text

    def issues(self, **query):
        return self.api.get(f"projects/{self.slug}/issues/", params=query).json()["results"]


def is_alive(process):
    """A process that ended may stay listed until someone collects its status."""
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def sign_in(browser, password):
    token = browser.get("/login/").cookies["csrftoken"]
    form = {"username": "admin", "password": password, "csrfmiddlewaretoken": token}
    response = browser.post("/login/", data=form)
    assert response.status_code == 302, response.text
    return response
