"""CPU per crash, in all processes, from the POST until it is counted in its issue."""

import statistics
import sys

from tests.benchmarks.measuring import Row, cpu_seconds, ingest, send
from tests.benchmarks.workload import Workload
from tests.support import needs
from tests.support.servers import (
    Installation,
    Process,
    Server,
    Site,
    eventually,
    free_port,
    is_listening,
)

COUNT = 2000
#: The three loads take turns, so that a change in the machine's speed meets them all.
ROUNDS = 5


def measure(folder, scale):
    workload, count, port = Workload(), int(COUNT * scale), free_port()
    command = [sys.executable, "-m", "tests.benchmarks.baseline", str(port)]
    bare = Process(
        command, folder / "bare.log", env=Installation(folder / "bare").env, cwd=needs.ROOT
    )
    bare.start()
    try:
        with Server(folder / "data") as server:
            eventually(lambda: is_listening(port))
            Site(server, "default").upload_build(workload.build)
            token = server.run("token", "--scope", "upload")
            loads = {
                "bare": (bare, workload.recurring, lambda bodies: send(port, token, bodies)),
                "recurring": (server.serve, workload.recurring, lambda b: ingest(server, token, b)),
                "distinct": (server.serve, workload.distinct, lambda b: ingest(server, token, b)),
            }
            costs = {name: [] for name in loads}
            for _ in range(1 + ROUNDS):
                for name, (process, write, deliver) in loads.items():
                    bodies, before = list(write(count)), cpu_seconds(process)
                    deliver(bodies)
                    costs[name].append(1000 * (cpu_seconds(process) - before) / count)
    finally:
        bare.stop()
    cost = {name: statistics.median(rounds[1:]) for name, rounds in costs.items()}
    yield Row(
        "CPU a crash, 50 recurring stacks / bare view", cost["recurring"], cost["bare"], "ms", 4
    )
    yield Row(
        "CPU a crash, every stack distinct / bare view", cost["distinct"], cost["bare"], "ms", 8
    )
