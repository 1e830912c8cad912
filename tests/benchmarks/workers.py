"""What a second worker gains, on PostgreSQL and Redis, in draining a backlog."""

import time
from contextlib import ExitStack

import psycopg

from tests.benchmarks.measuring import Row, send
from tests.benchmarks.workload import Workload
from tests.support.servers import Installation, eventually, free_port, is_listening
from tests.support.services import Postgres, Redis

BACKLOG = {"recurring": 16_000, "distinct": 6_000}


class DurablePostgres(Postgres):
    def prepare(self):
        process = super().prepare()
        process.command.remove("--fsync=off")
        return process


def measure(folder, scale):
    workload = Workload()
    with DurablePostgres() as postgres, Redis() as redis:
        for mix, count in BACKLOG.items():
            bodies = list(getattr(workload, mix)(int(count * scale)))
            rates = []
            for workers in (2, 1):
                settings = postgres.new_database() | redis.new_broker()
                installation = Installation(folder / f"{mix}-{workers}", **settings)
                installation.run("import", workload.build)
                rates.append(draining(installation, bodies, workers))
            yield Row(f"Draining a backlog, {mix} stacks: two workers / one", *rates, "crashes/s")


def draining(installation, bodies, workers):
    """Return the crashes a second, from the first that is counted to the last."""
    port, token = free_port(), installation.run("token", "--scope", "upload")
    with ExitStack() as stack:
        stack.callback(installation.process("web", "--port", port).start().stop)
        eventually(lambda: is_listening(port))
        send(port, token, bodies)
        stack.callback(installation.process("worker", "--processes", workers).start().stop)
        database = stack.enter_context(
            psycopg.connect(installation.env["DATABASE_URL"], autocommit=True)
        )

        def counted():
            return database.execute("SELECT sum(count) FROM ingest_issue").fetchone()[0]

        first, start = int(eventually(counted)), time.perf_counter()
        eventually(lambda: counted() == len(bodies), 3600)
        return (len(bodies) - first) / (time.perf_counter() - start)
