"""CPU per crash, in all processes, from the POST until it is counted in its issue."""

import statistics
import sys
from functools import partial
from typing import NamedTuple

from tests.benchmarks.measuring import Row, cpu_seconds, ingest, send, worker_cpu_seconds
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
#: The loads take turns, so that a change in the machine's speed meets them all.
ROUNDS = 5


class Cost(NamedTuple):
    """Milliseconds of CPU a crash."""

    total: float
    worker: float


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
            to_bare, to_server = partial(send, port, token), partial(ingest, server, token)
            baseline, recurring, distinct, new = [], [], [], []
            for _ in range(1 + ROUNDS):
                baseline.append(cost_of(bare, to_bare, workload.recurring(count)))
                recurring.append(cost_of(server.serve, to_server, workload.recurring(count)))
                distinct.append(cost_of(server.serve, to_server, workload.distinct(count // 2)))
                new.append(cost_of(server.serve, to_server, workload.new_signatures(count // 4)))
    finally:
        bare.stop()
    bare_view = typical(baseline).total
    yield from rows("50 recurring stacks", typical(recurring), bare_view, at_most=2)
    yield from rows("every stack distinct", typical(distinct), bare_view, at_most=5)
    yield from rows("every signature new", typical(new), bare_view, at_most=5)


def cost_of(server, deliver, bodies):
    bodies = list(bodies)
    total, worker = cpu_seconds(server), worker_cpu_seconds(server)
    deliver(bodies)
    total, worker = cpu_seconds(server) - total, worker_cpu_seconds(server) - worker
    return Cost(1000 * total / len(bodies), 1000 * worker / len(bodies))


def typical(rounds):
    """Return the round with the median total. The first only warms up."""
    return statistics.median_low(rounds[1:])


def rows(load, cost, bare_view, at_most):
    yield Row(f"CPU a crash, {load} / bare view", cost.total, bare_view, "ms", at_most)
    yield Row("  in the web process", cost.total - cost.worker, bare_view, "ms")
    yield Row("  in the worker", cost.worker, bare_view, "ms")
