"""Filling an installation with a long history: python -m tests.benchmarks.seeding CRASHES ISSUES

Each issue's first crash takes the whole pipeline. The others are written as rows and counted by
the product's own ledger code, which is many times quicker than reading a million reports.
"""

import itertools
import os
import random
import sys
from datetime import timedelta

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "crashboard.settings"
django.setup()

from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from ingest import pipeline
from ingest.counts import ledger
from ingest.counts.entries import entry_for
from ingest.facts import Facts
from ingest.models import Crash, Environment, Project
from ingest.uploads.receive import receive_upload
from symbols.base.batches import chunked
from tests.benchmarks.workload import DEVICES, RELEASES, Workload

DAYS = 90
chance = random.Random(1)


def add_issues(project, count):
    workload = Workload()
    with transaction.atomic():
        for number in range(count):
            stack = workload.new_stack()
            stack[0] = (stack[0][0], f"engine::Layer{number}::forward(float const*)+24")
            receive_upload(project, [workload.tombstone(stack, named_top=True)])
    while pipeline.process_pending():
        pass
    assert project.issues.count() == count


def add_crashes(project, count):
    """Spread crashes over the issues by Zipf's law, and over days, systems and devices."""
    firsts = list(
        project.crashes.order_by("pk").values("issue_id", "trace_id", "upload_id", "details")
    )
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(firsts) + 1)))
    versions = [f"4.{minor}" for minor in range(8)]
    known = [
        Facts("Android", release, app_version=version, device=device, arch="arm64", emulator=False)
        for release, version, device in itertools.product(RELEASES, versions, DEVICES)
    ]
    ids, now = Environment.ids_for(known), timezone.now()
    ages = sorted((chance.uniform(0, DAYS) for _ in range(count)), reverse=True)
    for some in chunked(ages, 50_000):
        crashes, entries = [], []
        for age, first in zip(
            some, chance.choices(firsts, cum_weights=weights, k=len(some)), strict=True
        ):
            facts, at = chance.choice(known), now - timedelta(age)
            crash = Crash(
                project_id=project.pk,
                environment_id=ids[facts],
                occurred_at=at,
                received_at=at,
                **first,
            )
            crashes.append(crash)
            entries.append(entry_for(crash, facts))
        with Project.locked(project.pk):
            Crash.objects.bulk_create(crashes, batch_size=2000)
            ledger.add(project, entries)
    project.issues.update(created_at=F("first_seen"))


if __name__ == "__main__":
    crash_count, issue_count = map(int, sys.argv[1:])
    default = Project.objects.get(slug="default")
    if connection.vendor == "sqlite":  # Only for this process, which writes all over each index.
        connection.cursor().execute("PRAGMA cache_size = -2000000")
    add_issues(default, issue_count)
    add_crashes(default, crash_count - issue_count)
    if connection.vendor == "postgresql":  # Its autovacuum would get there in time.
        connection.cursor().execute("VACUUM ANALYZE")
