"""CPU of what SDKs send, in all processes, beside that of a tombstone through the REST API."""

import statistics
from urllib.parse import urlsplit

from tests.benchmarks.ingestion import COUNT, ROUNDS
from tests.benchmarks.measuring import Row, Target, cpu_seconds, ingest, send
from tests.benchmarks.sdk_workload import SdkWorkload
from tests.benchmarks.workload import RECURRING, Workload
from tests.support.servers import Server, Site

#: So that the benchmark measures no refusals.
UNLIMITED = {
    "CRASHBOARD_MAX_DSN_CRASHES_PER_MINUTE": "1000000",
    "CRASHBOARD_MAX_DSN_SESSIONS_PER_MINUTE": "1000000",
}


def measure(folder, scale):
    workload, count = Workload(), int(COUNT * scale)
    sdk = SdkWorkload(workload)
    with Server(folder / "data", **UNLIMITED) as server:
        site = Site(server, "default")
        site.upload_build(workload.build)
        token, dsn = server.run("token", "--scope", "upload"), urlsplit(server.run("dsn"))
        headers = {"X-Sentry-Auth": f"Sentry sentry_key={dsn.username}", "Content-Encoding": "gzip"}
        route = Target(f"/os/Android-15/api{dsn.path}/envelope/", headers, 200)
        loads = {
            "tombstone": (workload.recurring, lambda bodies: ingest(server, token, bodies)),
            "event": (sdk.events, lambda bodies: ingest(server, route, bodies)),
            "session": (sdk.sessions, lambda bodies: send(server.port, route, bodies)),
        }
        costs = {name: [] for name in loads}
        for _ in range(1 + ROUNDS):
            for name, (write, deliver) in loads.items():
                bodies, before = list(write(count)), cpu_seconds(server.serve)
                deliver(bodies)
                costs[name].append(1000 * (cpu_seconds(server.serve) - before) / len(bodies))
        assert len(site.issues(limit=1000)) <= RECURRING, "events and tombstones must share issues"
    cost = {name: statistics.median(rounds[1:]) for name, rounds in costs.items()}
    yield Row("CPU a native event / a tombstone", cost["event"], cost["tombstone"], "ms", 1)
    yield Row(
        "CPU a session's update / a tombstone", cost["session"], cost["tombstone"], "ms", 1 / 3
    )
