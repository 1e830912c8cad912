"""What 100,000 crashes on 50 stacks cost: memory, and the time to repair them."""

import time

from tests.benchmarks.measuring import MB, Row, counted, ingest, memory
from tests.benchmarks.workload import Workload
from tests.support.servers import Server, Site, eventually

COUNT = 100_000


def measure(folder, scale):
    workload, count = Workload(with_names=False), int(COUNT * scale)

    with Server(folder / "data", CRASHBOARD_MAX_UPLOADS_PER_MINUTE=str(COUNT)) as server:
        token, site = server.run("token", "--scope", "upload"), Site(server, "default")
        idle = memory(server.serve)
        start = time.perf_counter()
        ingest(server, token, workload.recurring(count // 10))
        warm = memory(server.serve)
        ingest(server, token, workload.recurring(count - count // 10))
        ingesting = time.perf_counter() - start
        loaded = memory(server.serve)

        start = time.perf_counter()
        site.upload_build(workload.build)
        missing = "projects/default/missing-builds/"
        eventually(lambda: not server.api.get(missing).json()["results"], 3600)
        repairing = time.perf_counter() - start
        assert counted(server) == count
        server.run("recount", "--check")

    yield Row(
        f"Late symbols for {count:,} crashes / ingesting them", repairing, ingesting, "s", 0.1
    )
    yield Row("Memory of serve (PSS), idle / 300 MB", idle / MB, 300, "MB", 1)
    yield Row(f"Memory after {count:,} uploads / 300 MB", loaded / MB, 300, "MB", 1)
    yield Row(
        f"Memory after {count:,} uploads / after {count // 10:,}", loaded / MB, warm / MB, "MB"
    )
