"""Clients that upload crashes as an app would: they send each one until it is acknowledged."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support import crashes

CLIENTS = 8
BUGS = 20


def report(number):
    """Write a crash that has no identity of its own, so that nothing would hide a double count."""
    return crashes.backtrace(f"bug_{number % BUGS}", "run", "main", slide=number * 0x1000)


class Load:
    """Uploads in the background of a `with` block, which ends when all are acknowledged."""

    def __init__(self, setup, count, write=report, *, held=False):
        self.setup, self.count, self.write = setup, count, write
        #: Number -> id of its upload.
        self.acknowledged = {}
        #: Clients wait before a number beyond this, so that a test can act in mid-load.
        self.allowed = 0 if held else count
        self.cancelled = threading.Event()

    def __enter__(self):
        self.pool = ThreadPoolExecutor(CLIENTS)
        self.clients = [self.pool.submit(self._client, first) for first in range(CLIENTS)]
        return self

    def __exit__(self, error, *rest):
        self.allowed = self.count
        if error:
            self.cancelled.set()
        self.pool.shutdown()
        for client in self.clients:
            client.result()

    def has_reached(self, count):
        for client in self.clients:
            if client.done():
                client.result()
        return len(self.acknowledged) >= count

    def _client(self, first):
        for number in range(first, self.count, CLIENTS):
            while number >= self.allowed:
                time.sleep(0.01)
            deadline = time.monotonic() + 180
            while not self.cancelled.is_set() and not self._send(number):
                assert time.monotonic() < deadline, f"upload {number} was never acknowledged"
                time.sleep(0.1)

    def _send(self, number):
        try:
            response = self.setup.api.post("projects/default/uploads/", content=self.write(number))
        except httpx.TransportError:
            return False
        assert response.status_code in {200, 202, 503}, response.text
        if response.is_success:
            self.acknowledged[number] = response.json()["id"]
        return response.is_success


def assert_counted_once(setup, upload_ids):
    """Check that these are all the uploads, and that each is processed and is one crash."""
    setup.wait_until_idle()
    rows = setup.python(
        "from ingest.models import Upload\n"
        "for row in Upload.objects.values_list('id', 'status', 'crashes'): print(*row)"
    )
    found = [line.split() for line in rows.splitlines()]
    assert Counter(upload for upload, _, _ in found) == Counter(set(upload_ids))
    assert {(status, crash.isdigit()) for _, status, crash in found} == {("processed", True)}
    assert sum(issue["count"] for issue in setup.site.issues(limit=1000)) == len(found)
    setup.assert_counts_agree()
