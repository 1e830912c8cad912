"""A storm of crashes and sessions on PostgreSQL and Redis: its cost, and that each counts once."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import psycopg

from tests.benchmarks.ingestion import bare_view
from tests.benchmarks.measuring import Row, Target, cpu_seconds, send
from tests.benchmarks.sdk_workload import SdkWorkload
from tests.benchmarks.sdks import UNLIMITED
from tests.benchmarks.whole_reports import FORMATS, WholeReports
from tests.benchmarks.workers import DurablePostgres
from tests.benchmarks.workload import Workload
from tests.support.receiver import Receiver
from tests.support.servers import Installation, api_client, eventually, free_port, is_listening
from tests.support.services import Redis

CRASHES = 20_000
#: The shares of crashes that have a stack of their own, and that come as whole reports.
DISTINCT, WHOLE = 0.02, 0.015
#: A request starts or ends a session.
SESSION_REQUESTS = 4_000
#: The crashes of the warm-up, in which processes load what they need and 50 stacks are resolved.
WARM_UP = 100


def measure(folder, scale):
    workload = Workload()
    crashes = mixed_crashes(workload, int(CRASHES * scale))
    updates = list(SdkWorkload(workload).sessions(int(SESSION_REQUESTS * scale)))
    with DurablePostgres() as postgres, Redis() as redis, ExitStack() as stack:
        bare_cpu, bare_seconds = store_in_bare_view(folder, postgres, crashes)
        site = ScaledOut(folder, postgres, redis, stack)
        site.prepare(workload)
        before, start = site.cpu_seconds(), time.perf_counter()
        site.take(crashes, updates)
        seconds, cpu = time.perf_counter() - start, site.cpu_seconds()
        cpu.subtract(before)
        site.check(WARM_UP + len(crashes), len(updates) // 2)
    count = len(crashes)
    bare = 1000 * bare_cpu / count
    name = f"CPU a crash in a storm of {count:,}, each counted once / bare view"
    yield Row(name, 1000 * cpu.total() / count, bare, "ms")
    for part, spent in cpu.items():
        yield Row(f"  in {part}", 1000 * spent / count, bare, "ms")
    name = "Counted in their issues / stored by the bare view"
    yield Row(name, count / seconds, count / bare_seconds, "crashes/s")


def mixed_crashes(workload, count):
    crashes = list(workload.distinct(int(count * DISTINCT)))
    whole = WholeReports(workload)
    for format in FORMATS:
        crashes += whole.whole(format, int(count * WHOLE / len(FORMATS)))
    crashes += workload.recurring(count - len(crashes))
    workload.chance.shuffle(crashes)
    return crashes


def store_in_bare_view(folder, postgres, crashes):
    """Return the CPU time, with PostgreSQL's, and the wall time that storing the crashes takes."""
    with bare_view(folder, **postgres.new_database()) as (process, port):
        route = Target("/whole/", {}, 202)
        send(port, route, crashes[:WARM_UP])
        before, start = cpu_seconds(process) + cpu_seconds(postgres.process), time.perf_counter()
        send(port, route, crashes)
        seconds = time.perf_counter() - start
        return cpu_seconds(process) + cpu_seconds(postgres.process) - before, seconds


class ScaledOut:
    """One web process, one worker and the scheduler, which last until `stack` is closed."""

    def __init__(self, folder, postgres, redis, stack):
        self.stack, self.port = stack, free_port()
        self.parts = {"PostgreSQL": postgres.process, "Redis": redis.process}
        settings = postgres.new_database() | redis.new_broker() | UNLIMITED
        self.installation = Installation(
            folder / "data", CRASHBOARD_WEBHOOK_NETWORKS="127.0.0.0/8", **settings
        )
        self.database = stack.enter_context(
            psycopg.connect(settings["DATABASE_URL"], autocommit=True)
        )
        self.receiver = stack.enter_context(Receiver())

    def prepare(self, workload):
        self.installation.run("import", workload.build)
        self.start("the web process", "web", "--port", self.port)
        self.start("the worker", "worker", "--processes", 1)
        self.start("the scheduler", "scheduler")
        self.token = self.installation.run("token", "--scope", "admin")
        dsn = urlsplit(self.installation.run("dsn"))
        headers = {"X-Sentry-Auth": f"Sentry sentry_key={dsn.username}", "Content-Encoding": "gzip"}
        self.envelopes = Target(f"/os/Android-15/api{dsn.path}/envelope/", headers, 200)
        eventually(lambda: is_listening(self.port))
        channel = {"type": "webhook", "url": self.receiver.url, "events": ["new", "spike"]}
        with api_client(f"http://127.0.0.1:{self.port}", self.token) as api:
            api.post("projects/default/channels/", json=channel).raise_for_status()
        self.take(list(workload.recurring(WARM_UP)), [])

    def start(self, part, *command):
        self.parts[part] = self.installation.process(*command).start()
        self.stack.callback(self.parts[part].stop)

    def take(self, crashes, updates):
        """Send both at once, and return when every upload has been processed."""
        with ThreadPoolExecutor(1) as pool:
            sessions = pool.submit(send, self.port, self.envelopes, updates, clients=2)
            send(self.port, self.token, crashes)
            sessions.result()
        unfinished = "SELECT EXISTS (SELECT FROM ingest_upload WHERE due_at IS NOT NULL)"
        eventually(lambda: not self.ask(unfinished), 3600, pause=0.25)

    def check(self, crashes, sessions):
        recount = self.installation.run("recount", "--check")
        assert recount.endswith(f"Crashes counted: {crashes:,}."), recount
        assert self.ask("SELECT count(*) FROM ingest_crash") == crashes
        assert self.ask("SELECT coalesce(sum(sessions), 0) FROM ingest_sessioncount") == sessions
        eventually(lambda: self.receiver.requests)
        alerts = [request.id for request in self.receiver.take()]
        assert len(set(alerts)) == len(alerts), "an alert was delivered twice"

    def cpu_seconds(self):
        return Counter({part: cpu_seconds(process) for part, process in self.parts.items()})

    def ask(self, query):
        return self.database.execute(query).fetchone()[0]
