"""The pages at a million crashes, beside the same pages at a tenth of that.

The releases pages are also set beside the issue list.
"""

import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx

from tests.benchmarks.measuring import Row
from tests.benchmarks.rollouts import VERSIONS
from tests.support import needs
from tests.support.servers import Server, Site
from tests.support.services import Postgres

CRASHES, CRASHES_AN_ISSUE = 1_000_000, 100
REQUESTS = 15
LIST = "/projects/default/"
#: The issue is the largest, with a tenth of all crashes.
PAGES = {
    "issue list": LIST,
    "list by count": f"{LIST}?sort=count",
    "list by growth": f"{LIST}?sort=growing",
    "search by facts": f"{LIST}?q=is:open+os_version:15+device:device7",
    "search by release": f"{LIST}?q=release:{VERSIONS[-9]}&sort=count",
    "search by date": f"{LIST}?q=since:7d&sort=count",
    "free-text search": f"{LIST}?q=Layer77",
    "issue page": "/issues/{issue}/",
    "trend": "/api/v1/issues/{issue}/trend/?days=90",
    "OS page": f"{LIST}os-versions/",
}
#: The newest release is still rolling out. The older one has had most of its crashes.
RELEASES_PAGES = {
    "releases": f"{LIST}releases/",
    "newest release": f"{LIST}releases/{VERSIONS[-1]}/",
    "older release": f"{LIST}releases/{VERSIONS[-9]}/",
}


def measure(folder, scale):
    sizes = [int(CRASHES * scale), int(CRASHES * scale / 10)]
    for database, pair in seeded(folder, sizes, CRASHES_AN_ISSUE):
        yield from compare(database, pair, sizes)


def seeded(folder, sizes, crashes_an_issue):
    """Yield each database's name, with a server for each number of crashes."""

    def seed_each(pair):
        for server, crashes in zip(pair, sizes, strict=True):
            seed(server, crashes, crashes // crashes_an_issue)

    with Postgres() as postgres:
        settings = {"SQLite": dict, "PostgreSQL": postgres.new_database}
        servers = {
            name: [Server(folder / f"{name}-{size}", **make()) for size in sizes]
            for name, make in settings.items()
        }
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(seed_each, servers.values()))
        yield from servers.items()


def seed(server, crashes, issues):
    server.copy_migrated_database()
    server.run("token", "--scope", "upload")  # This prepares the database.
    arguments = map(str, (crashes, issues))
    command = [sys.executable, "-m", "tests.benchmarks.seeding", *arguments]
    subprocess.run(command, env=server.env, cwd=needs.ROOT, check=True)


def compare(database, servers, sizes):
    with ExitStack() as stack:
        browsers = [stack.enter_context(signed_in(stack.enter_context(s))) for s in servers]
        issues = [Site(server, "default").issues(sort="count")[0]["id"] for server in servers]
        for page, path in (PAGES | RELEASES_PAGES).items():
            rounds = [
                [
                    timed(browser, path.format(issue=issue))
                    for browser, issue in zip(browsers, issues, strict=True)
                ]
                for _ in range(REQUESTS)
            ]
            large, small = map(statistics.median, zip(*rounds, strict=True))
            name = f"{database}, {page}: {sizes[0]:,} / {sizes[1]:,} crashes"
            yield Row(name, large, small, "ms", 1.5 if "free-text" in page else 2)
        yield from beside_the_list(database, browsers[0], sizes[0])


def beside_the_list(database, browser, size):
    for page, path in RELEASES_PAGES.items():
        rounds = [(timed(browser, path), timed(browser, LIST)) for _ in range(REQUESTS)]
        own, of_the_list = map(statistics.median, zip(*rounds, strict=True))
        yield Row(f"{database}, {page} / issue list: {size:,} crashes", own, of_the_list, "ms", 2)


def signed_in(server):
    with httpx.Client(base_url=server.url, trust_env=False) as first:
        csrf = first.get("/login/").cookies["csrftoken"]
        fields = {"username": "admin", "password": server.password, "csrfmiddlewaretoken": csrf}
        cookies = first.post("/login/", data=fields).cookies
    return httpx.Client(
        base_url=server.url,
        cookies=cookies,
        headers=server.api.headers,
        timeout=60,
        trust_env=False,
    )


def timed(browser, path):
    start = time.perf_counter()
    browser.get(path).raise_for_status()
    return 1000 * (time.perf_counter() - start)
