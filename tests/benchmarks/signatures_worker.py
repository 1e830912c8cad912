"""One project of the `signatures` measures. It fills itself, and then does a task for each line.

The earlier signatures are written as rows, with one crash each, and indexed and counted by the
product's own code. The measured ones take the whole pipeline.
"""

import itertools
import json
import os
import random
import sys
import time
import uuid
from copy import copy
from dataclasses import replace
from unittest.mock import patch

import django
import psutil

os.environ["DJANGO_SETTINGS_MODULE"] = "crashboard.settings"
django.setup()

from django.db import connection, transaction
from django.db.models import Count

from ingest import pipeline
from ingest.counts import ledger
from ingest.counts.entries import entry_for
from ingest.index.entries import NewEntry, add_entries, outline_of_trace
from ingest.index.similar import similar_issues
from ingest.issues.matches.second_stage import SecondStage
from ingest.models import Crash, IndexEntry, Issue, Posting, Project, Signature, Trace
from ingest.uploads.receive import receive_upload
from symbols.base.batches import chunked
from tests.support.crashes import crash, tombstone

DEPTH = 16
FUNCTIONS = 50_000
LOOK_UPS = 10


class Stacks:
    """Each has a crash site of its own. Below it are calls drawn by Zipf's law, and below those
    the callers from an earlier stack, so some stacks are nearly equal and many share a root.
    """

    def __init__(self):
        self.chance = random.Random(1)
        self.functions = [self.new_function() for _ in range(FUNCTIONS)]
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, FUNCTIONS + 1)))
        self.earlier = [self.functions[:DEPTH]]

    def new_function(self):
        return f"engine::Layer{self.chance.randrange(999)}::run_{self.chance.randbytes(5).hex()}"

    def draw(self):
        count = self.chance.randrange(DEPTH)
        calls = self.chance.choices(self.functions, cum_weights=self.weights, k=count)
        callers = self.chance.choice(self.earlier)[count:]
        self.earlier.append([self.new_function(), *calls, *callers][:DEPTH])
        return self.earlier[-1]


def seed(project, stacks, count):
    first = Crash.objects.get(pk=crash(project, tombstone(*stacks.draw())).pk)
    for some in chunked(range(count - 1)):
        with Project.locked(project.pk) as locked:
            add_copies(locked, first, [stacks.draw() for _ in some])
    if connection.vendor == "postgresql":  # Its autovacuum would get there in time.
        execute("VACUUM ANALYZE")
    connection.close()


def add_copies(project, first, stacks):
    """Copy a crash with its issue, signature and trace, and index each copy by another stack."""
    numbers, serials = project.take_issue_numbers(len(stacks)), project.take_serials(len(stacks))
    issues = Issue.objects.bulk_create(
        Issue(project=project, number=next(numbers), serial=next(serials), title=stack[0])
        for stack in stacks
    )
    signatures = Signature.objects.bulk_create(
        Signature(project=project, key=uuid.uuid4().hex, issue=each, home=each, title=each.title)
        for each in issues
    )
    traces = Trace.objects.bulk_create(
        copied(first.trace, signature=each, digest=each.key, serial=each.issue.serial, count=0)
        for each in signatures
    )
    crashes = Crash.objects.bulk_create(
        copied(first, trace=each, issue=each.signature.issue, identity=uuid.uuid4())
        for each in traces
    )
    facts, outline = first.facts, outline_of_trace(project, first.trace_id)
    ledger.add(project, [entry_for(each, facts) for each in crashes])
    entries = []
    for trace, stack in zip(traces, stacks, strict=True):
        calls = [call._replace(name=name) for call, name in zip(outline.calls, stack, strict=True)]
        entries.append(NewEntry(trace.signature_id, trace.pk, replace(outline, calls=tuple(calls))))
    add_entries(project.pk, entries)


def copied(row, **fields):
    row = copy(row)
    row.pk = None
    for name, value in fields.items():
        setattr(row, name, value)
    return row


def process_new_signatures(project, stacks, count, *, joins):
    Project.objects.filter(pk=project.pk).update(joins_similar_stacks=joins)
    with transaction.atomic():
        for _ in range(count):
            receive_upload(project, [tombstone(*stacks.draw()).encode()])
    before = cpu_milliseconds()
    assert pipeline.process_pending() == count
    return (cpu_milliseconds() - before) / count


def process_without_second_stage(project, stacks, count):
    """Turning joining off still compares stacks, to suggest. This leaves only their indexing."""
    with patch.object(SecondStage, "decide", lambda _, project, outlines: [None] * len(outlines)):
        return process_new_signatures(project, stacks, count, joins=False)


def find_similar_issues(project, count):
    issues = list(project.issues.live().select_related("project").order_by("-number")[:count])
    before = cpu_milliseconds()
    for issue in issues:
        similar_issues(issue)
    return (cpu_milliseconds() - before) / count


def describe(project):
    signatures = IndexEntry.objects.count()
    terms = Posting.objects.values("term").annotate(count=Count("entry")).order_by("-count")
    return {
        "index_bytes": (table_bytes(IndexEntry) + table_bytes(Posting)) / signatures,
        "commonest": terms[0]["count"] / signatures,
        "joined": project.matches.joined().count(),
    }


def table_bytes(model):
    """Return the size of a table with its indexes."""
    if connection.vendor == "postgresql":
        sql = "SELECT pg_total_relation_size(%s)"
    else:
        sql = "SELECT sum(pgsize) FROM sqlite_master JOIN dbstat USING (name) WHERE tbl_name = %s"
    return execute(sql, model._meta.db_table).fetchone()[0]


def cpu_milliseconds():
    """Return the CPU time of this process, and of the one that serves it in PostgreSQL."""
    seconds = time.process_time()
    if connection.vendor == "postgresql":
        (pid,) = execute("SELECT pg_backend_pid()").fetchone()
        seconds += sum(psutil.Process(pid).cpu_times()[:2])
    return 1000 * seconds


def execute(sql, *parameters):
    cursor = connection.cursor()
    cursor.execute(sql, parameters)
    return cursor


def main(seeded, batch):
    project, stacks = Project.objects.get(slug="default"), Stacks()
    seed(project, stacks, seeded)
    tasks = {
        "on": lambda: process_new_signatures(project, stacks, batch, joins=True),
        "off": lambda: process_new_signatures(project, stacks, batch, joins=False),
        "bare": lambda: process_without_second_stage(project, stacks, batch),
        "similar": lambda: find_similar_issues(project, LOOK_UPS),
        "describe": lambda: describe(project),
    }
    for line in sys.stdin:
        print(json.dumps(tasks[line.strip()]()), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
