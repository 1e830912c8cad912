"""What 100,000 crashes on 50 stacks cost: disk, memory, and the time to repair them."""

import sqlite3
import time
from contextlib import closing

from tests.benchmarks.measuring import MB, Row, counted, ingest, memory
from tests.benchmarks.workload import Workload
from tests.support.servers import Server, Site, eventually

COUNT = 100_000


def measure(folder, scale):
    workload, count = Workload(with_names=False), int(COUNT * scale)
    sizes = []

    def bodies(number):
        for body in workload.recurring(number):
            sizes.append(len(body))
            yield body

    with Server(folder / "data", CRASHBOARD_MAX_UPLOADS_PER_MINUTE=str(COUNT)) as server:
        token, site = server.run("token", "--scope", "upload"), Site(server, "default")
        idle, empty = memory(server.serve), disk(server)
        start = time.perf_counter()
        ingest(server, token, bodies(count // 10))
        warm = memory(server.serve)
        ingest(server, token, bodies(count - count // 10))
        ingesting = time.perf_counter() - start
        loaded, stored = memory(server.serve), disk(server) - empty

        start = time.perf_counter()
        site.upload_build(workload.build)
        missing = "projects/default/missing-builds/"
        eventually(lambda: not server.api.get(missing).json()["results"], 3600)
        repairing = time.perf_counter() - start
        assert counted(server) == count
        server.run("recount", "--check")

    yield Row(
        "Disk a crash, original included / raw size",
        stored / count,
        sum(sizes) / count,
        "bytes",
        1 / 3,
    )
    yield Row(
        f"Late symbols for {count:,} crashes / ingesting them", repairing, ingesting, "s", 0.1
    )
    yield Row("Memory of serve (PSS), idle / 300 MB", idle / MB, 300, "MB", 1)
    yield Row(f"Memory after {count:,} uploads / 300 MB", loaded / MB, 300, "MB", 1)
    yield Row(
        f"Memory after {count:,} uploads / after {count // 10:,}", loaded / MB, warm / MB, "MB"
    )


def disk(server):
    """Return the size of the database, with what is still in its write-ahead log."""
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    with closing(sqlite3.connect(server.data / "crashboard.sqlite3")) as database:
        return database.execute(query).fetchone()[0]
