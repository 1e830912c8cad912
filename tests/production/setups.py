"""The two set-ups, behind one face: `serve` alone, and web, workers and scheduler apart."""

import math
import signal
from contextlib import suppress

import httpx
import psutil

from crashboard.queues import QUEUES
from tests.support.servers import (
    Installation,
    Server,
    Site,
    api_client,
    eventually,
    free_port,
    is_alive,
    is_listening,
)

SECRET_KEY = "one key for every machine, long enough to satisfy the checks"


class Setup:
    @property
    def site(self):
        return Site(self, "default")

    def health(self):
        return httpx.get(f"{self.url}/healthz", trust_env=False, timeout=90)

    def metrics(self):
        lines = self.api.get(f"{self.url}/metrics").raise_for_status().text.splitlines()
        samples = (line.rpartition(" ") for line in lines if not line.startswith("#"))
        return {name: float(value) for name, _, value in samples}

    def pending(self):
        """Count the unfinished jobs. A server that does not answer may have any number."""
        with suppress(httpx.TransportError):
            return sum(count for name, count in self.metrics().items() if '"pending"' in name)
        return math.inf

    def wait_until_idle(self):
        eventually(lambda: not self.pending(), pause=0.25)

    def assert_counts_agree(self):
        assert self.run("recount", "--check").startswith("Ledger, totals and crashes agree.")


class Alone(Setup, Server):
    @property
    def logs(self):
        return self.serve.output

    def child(self, role):
        """Return the live child of `serve` that has this role, or None."""
        for child in psutil.Process(self.serve.popen.pid).children():
            with suppress(psutil.NoSuchProcess):
                if is_alive(child) and child.name() == role:
                    return child
        return None

    def kill(self, role, chance):
        """Kill that child or one of its own processes. `serve` is to see to the rest."""
        kill_one_of(eventually(lambda: self.child(role)), chance)

    def kill_workers(self):
        eventually(lambda: self.child("worker")).kill()

    def revive(self):
        assert self.serve.popen.poll() is None, self.logs


class ScaledOut(Setup, Installation):
    """Each process has a data folder of its own, as on a machine of its own."""

    def __init__(self, folder, migrates=False, **settings):
        self.migrates = migrates
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        settings = {"CRASHBOARD_URL": self.url, "CRASHBOARD_SECRET_KEY": SECRET_KEY} | settings
        super().__init__(folder / "shell", **settings)

        def machine(name, *arguments):
            return Installation(folder / name, **settings).process(*arguments)

        self.web = machine("web", "web", "--port", self.port, "--processes", 2)
        self.workers = [machine(f"worker-{n}", "worker", "--processes", n) for n in (1, 2)]
        self.scheduler = machine("scheduler", "scheduler")
        self.processes = [self.web, *self.workers, self.scheduler]

    def __enter__(self):
        if not self.migrates:
            self.copy_migrated_database()
        try:
            # All at once, so that they race to prepare the database.
            for process in self.processes:
                process.start()
            eventually(lambda: is_listening(self.port) or self.web.popen.poll() is not None)
            assert all(process.popen.poll() is None for process in self.processes), self.logs
            self.api = api_client(self.url, self.run("token", "--scope", "admin"))
            eventually(self._are_pools_full)
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *error):
        self.api.close()
        self.stop()

    def _are_pools_full(self):
        counts = [len(process.descendants()) for process in (self.web, *self.workers)]
        # Besides those for crashes: one for each other queue, and one for periodic tasks.
        return counts == [2, 1 + len(QUEUES), 2 + len(QUEUES)]

    def stop(self):
        for process in self.processes:
            if process.popen:
                process.stop(signal.SIGKILL)

    @property
    def logs(self):
        return "".join(process.output for process in self.processes)

    def kill(self, role, chance):
        victim = self.web if role == "web" else chance.choice(self.workers)
        self.revive()
        kill_one_of(psutil.Process(victim.popen.pid), chance)

    def kill_workers(self):
        for worker in self.workers:
            family = worker.descendants()
            for process in (worker.popen, *family):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            worker.popen.wait()

    def revive(self):
        """Do what systemd or Docker would."""
        for process in self.processes:
            if process.popen.poll() is not None:
                process.start()


def kill_one_of(parent, chance):
    with suppress(psutil.NoSuchProcess):
        children = parent.children()
        (chance.choice(children) if children and chance.random() < 0.5 else parent).kill()
