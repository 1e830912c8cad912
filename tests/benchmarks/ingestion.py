"""CPU per crash, in all processes, from the POST until it is counted in its issue."""

import statistics
import sys
from contextlib import contextmanager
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
    workload, count = Workload(), int(COUNT * scale)
    with bare_view(folder) as (bare, port), Server(folder / "data") as server:
        Site(server, "default").upload_build(workload.build)
        token = server.run("token", "--scope", "upload")
        to_bare, to_server = partial(send, port, token), partial(ingest, server, token)
        stored, recurring, distinct, new = [], [], [], []
        for _ in range(1 + ROUNDS):
            stored.append(cost_of(bare, to_bare, workload.recurring(count)))
            recurring.append(cost_of(server.serve, to_server, workload.recurring(count)))
            distinct.append(cost_of(server.serve, to_server, workload.distinct(count // 2)))
            new.append(cost_of(server.serve, to_server, workload.new_signatures(count // 4)))
    baseline = typical(stored).total
    yield from rows("50 recurring stacks", typical(recurring), baseline, at_most=2)
    yield from rows("every stack distinct", typical(distinct), baseline, at_most=5)
    yield from rows("every signature new", typical(new), baseline, at_most=5)


@contextmanager
def bare_view(folder, **settings):
    """Run `baseline`, and give its process and port."""
    port = free_port()
    command = [sys.executable, "-m", "tests.benchmarks.baseline", str(port)]
    env = Installation(folder / "bare", **settings).env
    process = Process(command, folder / "bare.log", env=env, cwd=needs.ROOT).start()
    try:
        eventually(lambda: is_listening(port))
        yield process, port
    finally:
        process.stop()


def cost_of(server, deliver, bodies):
    bodies = list(bodies)
    total, worker = cpu_seconds(server), worker_cpu_seconds(server)
    deliver(bodies)
    total, worker = cpu_seconds(server) - total, worker_cpu_seconds(server) - worker
    return Cost(1000 * total / len(bodies), 1000 * worker / len(bodies))


def typical(rounds):
    """Return the round with the median total. The first only warms up."""
    return statistics.median_low(rounds[1:])


def rows(load, cost, baseline, at_most):
    yield Row(f"CPU a crash, {load} / bare view", cost.total, baseline, "ms", at_most)
    yield Row("  in the web process", cost.total - cost.worker, baseline, "ms")
    yield Row("  in the worker", cost.worker, baseline, "ms")
