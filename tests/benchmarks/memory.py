"""The memory of `serve`, idle after a first start and after 100,000 uploads on 50 stacks."""

import time

import httpx

from tests.benchmarks.measuring import MB, Row, ingest, memory
from tests.benchmarks.workload import Workload
from tests.support.servers import Server

COUNT = 100_000
IDLE_MB, LOADED_MB = 150, 220
#: By then the worker has polled every queue and run its most frequent tasks.
IDLE_SECONDS = 30


def measure(folder, scale):
    workload, count = Workload(), int(COUNT * scale)
    limit = {"CRASHBOARD_MAX_UPLOADS_PER_MINUTE": str(COUNT)}
    with Server(folder / "data", migrates=True, **limit) as server:
        token = server.run("token", "--scope", "upload")
        for path in ("/healthz", "/login/"):
            httpx.get(server.url + path, trust_env=False, timeout=60).raise_for_status()
        time.sleep(IDLE_SECONDS)
        yield row("idle", server, IDLE_MB)
        ingest(server, token, workload.recurring(count // 10))
        yield row(f"after {count // 10:,} uploads", server, LOADED_MB)
        ingest(server, token, workload.recurring(count - count // 10))
        yield row(f"after {count:,} uploads", server, LOADED_MB)


def row(when, server, target):
    name = f"Memory of serve (PSS), {when} / {target} MB"
    return Row(name, memory(server.serve) / MB, target, "MB", 1)
