"""The time that a late build takes to repair 100,000 crashes on 50 stacks."""

import time

from tests.benchmarks.measuring import Row, counted, ingest
from tests.benchmarks.workload import Workload
from tests.support.servers import Server, Site, eventually

COUNT = 100_000


def measure(folder, scale):
    workload, count = Workload(with_names=False), int(COUNT * scale)

    with Server(folder / "data", CRASHBOARD_MAX_UPLOADS_PER_MINUTE=str(COUNT)) as server:
        token, site = server.run("token", "--scope", "upload"), Site(server, "default")
        start = time.perf_counter()
        ingest(server, token, workload.recurring(count))
        ingesting = time.perf_counter() - start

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
