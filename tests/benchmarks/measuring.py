"""Load, meters and result rows."""

import http.client
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import NamedTuple

import psutil

from tests.support.servers import eventually

CLIENTS = 8
MB = 1_000_000


@dataclass
class Row:
    name: str
    value: float
    baseline: float
    unit: str
    #: Bounds on value / baseline.
    at_most: float | None = None
    at_least: float | None = None

    def __str__(self):
        ratio = self.value / self.baseline
        text = f"{self.name:<62} {self.value:9.2f} / {self.baseline:9.2f} {self.unit:<9} = {ratio:7.3f}x"
        if self.at_most:
            text += f"  at most {self.at_most:.3g}x: {'met' if ratio <= self.at_most else 'MISSED'}"
        if self.at_least:
            text += (
                f"  at least {self.at_least:.3g}x: {'met' if ratio >= self.at_least else 'MISSED'}"
            )
        return text


class Target(NamedTuple):
    path: str
    headers: dict
    #: What every answer must be.
    status: int


def send(port, target, bodies, clients=CLIENTS):
    """Post each body from several clients on kept-alive connections, and return the latencies.

    In place of a `Target`, a token sends to the REST API.
    """
    if isinstance(target, str):
        headers = {"Authorization": f"Bearer {target}"}
        target = Target("/api/v1/projects/default/uploads/", headers, 202)
    bodies, lock = iter(bodies), threading.Lock()

    def client(_):
        latencies = []
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            while True:
                with lock:
                    body = next(bodies, None)
                if body is None:
                    return latencies
                start = time.perf_counter()
                connection.request("POST", target.path, body, target.headers)
                response = connection.getresponse()
                answer = response.read()
                assert response.status == target.status, answer
                latencies.append(time.perf_counter() - start)

    with ThreadPoolExecutor(clients) as pool:
        return [latency for some in pool.map(client, range(clients)) for latency in some]


def value_of(server, query):
    with closing(sqlite3.connect(server.data / "crashboard.sqlite3")) as database:
        return database.execute(query).fetchone()[0]


def counted(server):
    """Return how many crashes the issues count. Asking the server would add to its CPU time."""
    return value_of(server, "SELECT TOTAL(count) FROM ingest_issue WHERE merged_into_id IS NULL")


def ingest(server, target, bodies):
    """Send crashes, and return once each is counted in its issue."""
    before = counted(server)
    latencies = send(server.port, target, bodies)
    eventually(lambda: counted(server) == before + len(latencies), 3600, pause=0.5)
    return latencies


def family(process):
    return [psutil.Process(process.popen.pid), *process.descendants()]


def cpu_seconds(process):
    """Add up the CPU time of a process and its descendants, ended ones included."""
    total = 0
    for member in family(process):
        with suppress(psutil.NoSuchProcess):
            total += sum(member.cpu_times()[:4])
    return total


def worker_cpu_seconds(serve):
    """Return the part of `cpu_seconds` that the worker of `serve` took, with its own children."""
    total = 0
    for child in psutil.Process(serve.popen.pid).children():
        if child.name() == "worker":
            for member in (child, *child.children(recursive=True)):
                total += sum(member.cpu_times()[:4])
    return total


def memory(process):
    total = 0
    for member in family(process):
        with suppress(psutil.NoSuchProcess):
            total += member.memory_full_info().pss
    return total
