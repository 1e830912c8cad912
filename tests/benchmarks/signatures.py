"""A new signature among 100,000 others, beside one among 1,000, and beside joining turned off."""

import json
import statistics
import subprocess
import sys
from collections import defaultdict
from contextlib import ExitStack

from tests.benchmarks.measuring import Row
from tests.support import needs
from tests.support.servers import Installation
from tests.support.services import Postgres

SMALL, LARGE = 1_000, 100_000
#: The projects take turns, so that a change in the machine's speed meets both.
ROUNDS = 8
BATCH = 50
TASKS = ("on", "off", "bare", "similar")


def measure_sqlite(folder, scale):
    yield from measure(folder, scale, dict)


def measure_postgresql(folder, scale):
    with Postgres() as postgres:
        yield from measure(folder, scale, postgres.new_database)


def measure(folder, scale, new_database):
    size = max(SMALL, int(LARGE * scale))
    with ExitStack() as stack:
        large, small = (
            stack.enter_context(start(Installation(folder / name, **new_database()), signatures))
            for name, signatures in (("large", size), ("small", SMALL))
        )
        of_large, of_small = take_rounds(large, small)
        stored = ask(large, "describe")
    sizes = f"{size:,} / {SMALL:,} signatures"
    yield Row(f"CPU a new signature: {sizes}", of_large["on"], of_small["on"], "ms", 1.5)
    yield Row(f"CPU for similar issues: {sizes}", of_large["similar"], of_small["similar"], "ms")
    for count, cost in ((size, of_large), (SMALL, of_small)):
        name = f"CPU a new signature among {count:,}"
        yield Row(f"{name}: joining on / off", cost["on"], cost["off"], "ms")
        yield Row(f"{name}: with / without comparing", cost["on"], cost["bare"], "ms")
    yield f"The index takes {stored['index_bytes']:.0f} bytes a signature."
    yield f"The commonest term is in {stored['commonest']:.0%} of signatures."
    yield f"{stored['joined']} of {(1 + ROUNDS) * BATCH} new signatures were joined."


def start(installation, signatures):
    """Start a worker whose project will have this many signatures halfway through the rounds."""
    installation.run("token", "--scope", "upload")  # This prepares the database.
    seeded = signatures - 3 * BATCH * (1 + ROUNDS // 2)
    command = [sys.executable, "-m", "tests.benchmarks.signatures_worker", str(seeded), str(BATCH)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=installation.env, cwd=needs.ROOT, **pipes)


def take_rounds(*workers):
    """Return each worker's mean cost of each task. One more round warms them up."""
    costs = [defaultdict(list) for _ in workers]
    for number in range(1 + ROUNDS):
        for task in TASKS if number % 2 else reversed(TASKS):
            for worker, own in zip(workers, costs, strict=True):
                own[task].append(ask(worker, task))
    return [{task: statistics.mean(each[1:]) for task, each in own.items()} for own in costs]


def ask(worker, task):
    print(task, file=worker.stdin, flush=True)
    return json.loads(worker.stdout.readline())
