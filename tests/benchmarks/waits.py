"""The slowest upload during each large change, beside the slowest while nothing else happens."""

import http.client
import itertools
import pickle
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import httpx

from tests.benchmarks.measuring import Row
from tests.benchmarks.workload import Workload
from tests.support import needs
from tests.support.servers import Server, Site, eventually
from tests.support.services import Postgres

CRASHES, ISSUES, STACKS = 100_000, 5_000, 50
UPLOADS_A_SECOND = 35
CALM_SECONDS = 60
#: Two thirds of the crashes are older.
KEEP_DAYS = "30"
SEED = """
import pickle, sys
sys.path.insert(0, {root!r})
from django.db import connection
from tests.support import large_issue

reports = pickle.load(open({reports!r}, "rb"))
for slug in ("default", "other"):
    large_issue.add_copies(slug, reports, {crashes})
large_issue.add_pairs("default", {issues})
if connection.vendor == "postgresql":  # Its autovacuum would get there in time.
    connection.cursor().execute("VACUUM ANALYZE")
"""


def measure_sqlite(folder, scale):
    yield from Run("SQLite", Server(folder / "sqlite"), scale).rows()


def measure_postgresql(folder, scale):
    with Postgres() as postgres:
        server = Server(folder / "postgresql", **postgres.new_database())
        yield from Run("PostgreSQL", server, scale).rows()


class Run:
    def __init__(self, database, server, scale):
        self.database, self.server, self.scale = database, server, scale
        self.crashes, self.issues = int(CRASHES * scale), int(ISSUES * scale)
        self.workload = Workload(with_names=False)
        # They differ only far from the top, and so are one issue.
        top = self.workload.stacks[0][:15]
        self.stacks = [top + stack[15:] for stack in self.workload.stacks[:STACKS]]

    def rows(self):
        self.seed()
        with self.server:
            self.find_issues()
            self.calm = self.slowest_upload(lambda: time.sleep(CALM_SECONDS * self.scale))
            yield self.row("a late build with app_version", self.upload_build)
            yield self.row("correcting one crash", self.correct)
            yield self.row("merging in a small issue", self.merge_small)
            yield self.row("re-sending one crash with app_version", self.resend)
            yield self.row("merging into a small issue", self.merge_large)
            yield self.row(f"new rules that join {self.issues:,} issues", self.change_rules)
            yield self.row("deleting another project", self.delete_project)
            yield self.row("recount", lambda: self.server.run("recount"))
            yield self.row("demo", lambda: self.server.run("demo"))
        self.server.env["CRASHBOARD_KEEP_CRASHES_DAYS"] = KEEP_DAYS
        with self.server:
            yield self.row("retention of two thirds", self.prune)
            yield self.row("deleting the issue", self.delete_issue)

    def seed(self):
        self.token = self.server.run("token", "--scope", "upload")
        reports = self.server.data / "reports"
        reports.write_bytes(pickle.dumps([self.workload.tombstone(s) for s in self.stacks]))
        sizes = {"crashes": self.crashes, "issues": self.issues}
        self.server.python(SEED.format(root=str(needs.ROOT), reports=str(reports), **sizes))

    def find_issues(self):
        self.site = Site(self.server, "default")
        large, *small = self.site.issues(sort="count")
        assert large["count"] == self.crashes
        assert self.live_issues() == 1 + self.issues
        self.large, self.small = large["id"], [issue["id"] for issue in small]
        self.resent = self.workload.tombstone(self.stacks[0])
        self.site.upload(self.resent)
        self.cookies = self.server.session

    def row(self, name, action):
        def act_and_wait():
            nonlocal seconds
            start = time.monotonic()
            action()
            eventually(self.is_settled, 3600, pause=0.5)
            seconds = time.monotonic() - start

        seconds = 0
        slowest = self.slowest_upload(act_and_wait)
        self.server.run("recount", "--check")
        return Row(f"{self.database}, {name} ({seconds:.0f} s) / calm", slowest, self.calm, "ms", 5)

    def slowest_upload(self, action):
        with self.uploading() as latencies:
            time.sleep(1)
            action()
            time.sleep(1)
        return 1000 * max(latencies)

    @contextmanager
    def uploading(self):
        """Send crashes of the large issue at a steady rate, however long the earlier ones take."""
        latencies, sent, done = [], [], threading.Event()

        def send_steadily():
            start = time.monotonic()
            for number in itertools.count():
                body = self.workload.tombstone(self.stacks[number % STACKS])
                if done.wait(start + number / UPLOADS_A_SECOND - time.monotonic()):
                    return
                sent.append(pool.submit(self.send, body))

        with ThreadPoolExecutor(100) as pool:
            sender = pool.submit(send_steadily)
            try:
                yield latencies
            finally:
                done.set()
                sender.result()
        latencies += [upload.result() for upload in sent]

    def send(self, body):
        route = f"/api/v1/projects/default/uploads/?tag=user:{uuid.uuid4().hex[:12]}"
        start = time.perf_counter()
        with closing(http.client.HTTPConnection("127.0.0.1", self.server.port)) as connection:
            connection.request("POST", route, body, {"Authorization": f"Bearer {self.token}"})
            response = connection.getresponse()
            assert response.status == 202, response.read()
        return time.perf_counter() - start

    def metrics(self):
        return self.server.api.get(f"{self.server.url}/metrics").text.splitlines()

    def live_issues(self):
        name = 'crashboard_issues{project="default",status="open"}'
        return next(float(line.split()[1]) for line in self.metrics() if line.startswith(name))

    def is_settled(self):
        metrics = self.metrics()
        for queue in ("regrouping", "changes"):
            assert f'crashboard_jobs{{queue="{queue}",status="failed"}} 0.0' in metrics
            if f'crashboard_jobs{{queue="{queue}",status="pending"}} 0.0' not in metrics:
                return False
        return True

    def call(self, method, route, **options):
        return self.server.api.request(method, route, **options).raise_for_status()

    def submit(self, path, **form):
        form["csrfmiddlewaretoken"] = self.cookies["csrftoken"]
        options = {"cookies": self.cookies, "trust_env": False, "timeout": 60}
        response = httpx.post(f"{self.server.url}{path}", data=form, **options)
        assert response.status_code == 302, response.text

    def oldest_crash(self):
        first_seen = self.call("GET", f"issues/{self.large}/").json()["first_seen"]
        before = {"before": first_seen[:19] + ".999999Z"}
        crashes = self.call("GET", f"issues/{self.large}/crashes/", params=before)
        return crashes.json()["results"][-1]

    def upload_build(self):
        self.site.upload_build(self.workload.build, app_version="2.0")
        eventually(lambda: self.oldest_crash()["app_version"] == "2.0", 3600, pause=0.5)

    def correct(self):
        """The first crash is the hardest, since the issue's first time has to be found again."""
        self.call("PATCH", f"crashes/{self.oldest_crash()['id']}/", json={"os_version": "11"})

    def merge_small(self):
        self.call("POST", f"issues/{self.large}/merge/", json={"issues": self.small[:1]})

    def resend(self):
        (crash,) = self.site.upload(self.resent, app_version="2.1")["crashes"]
        assert crash["app_version"] == "2.1"

    def merge_large(self):
        self.call("POST", f"issues/{self.small[1]}/merge/", json={"issues": [self.large]})

    def change_rules(self):
        settings = {"name": "Default", "timezone": "UTC", "apple_platform": "iOS"}
        self.submit("/projects/default/settings/", skip_patterns="guard_*", **settings)
        notice = f"{self.server.url}/projects/default/changes/"
        with httpx.Client(cookies=self.cookies, trust_env=False) as browser:
            eventually(lambda: "has finished" in browser.get(notice).text, 3600, pause=2)
        assert self.live_issues() <= 1 + self.issues // 2

    def delete_project(self):
        self.submit("/projects/other/delete/", slug="other")

    def prune(self):
        """The scheduler would, but only after ten minutes."""
        self.server.python("from ingest.tasks import prune; prune.run()")

    def delete_issue(self):
        survivor = self.call("GET", f"issues/{self.large}/").json()["id"]
        self.call("DELETE", f"issues/{survivor}/")
