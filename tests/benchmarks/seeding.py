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
from ingest.models import Crash, Environment, Project, ReleaseDay, SessionCount
from ingest.releases import session_days
from ingest.releases.sessions import Group
from ingest.uploads.receive import receive_upload
from symbols.base.batches import chunked
from tests.benchmarks import rollouts
from tests.benchmarks.workload import DEVICES, RELEASES, Workload

DAYS = 90
SESSIONS_A_CRASH = 300
CRASHES_AN_INSTALL = 3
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
    """Spread crashes over the issues by Zipf's law, and over days, releases, systems and devices."""
    firsts = list(
        project.crashes.order_by("pk").values("issue_id", "trace_id", "upload_id", "details")
    )
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(firsts) + 1)))
    known = {
        (version, os_version, device): Facts(
            "Android", os_version, app_version=version, device=device, arch="arm64", emulator=False
        )
        for version, os_version, device in itertools.product(rollouts.VERSIONS, RELEASES, DEVICES)
    }
    ids, now = Environment.ids_for(list(known.values())), timezone.now()
    ages = sorted((chance.uniform(0, DAYS) for _ in range(count)), reverse=True)
    for some in chunked(ages, 50_000):
        crashes, entries = [], []
        for age in some:
            at = now - timedelta(age)
            version, issue_number = draw_release_and_issue((now.date() - at.date()).days, weights)
            install, os_version, device = draw_phone(count // CRASHES_AN_INSTALL)
            facts = known[version, os_version, device]
            crash = Crash(
                project_id=project.pk,
                environment_id=ids[facts],
                occurred_at=at,
                received_at=at,
                install=project.hash_install(str(install)),
                **firsts[issue_number],
            )
            crashes.append(crash)
            entries.append(entry_for(crash, facts))
        with Project.locked(project.pk):
            Crash.objects.bulk_create(crashes, batch_size=2000)
            ledger.add(project, entries)
    project.issues.update(created_at=F("first_seen"))


def draw_release_and_issue(days_ago, issue_weights):
    [release] = chance.choices(range(len(rollouts.VERSIONS)), rollouts.shares(days_ago))
    while True:
        [issue] = chance.choices(range(len(issue_weights)), cum_weights=issue_weights)
        if rollouts.affects(issue, release):
            return rollouts.VERSIONS[release], issue


def draw_phone(installs):
    """Return an installation with its OS version and device. A few of them crash very often."""
    install = int(installs * chance.random() ** 2)
    device, os_version = divmod(install, len(RELEASES))
    return install, list(RELEASES)[os_version], DEVICES[device % len(DEVICES)]


def add_sessions(project, crash_count):
    """Give each day's release and OS version its share of the sessions, and its crashes."""
    rows = ReleaseDay.objects.filter(project=project)
    crashed = {
        (day, version, os_version): count
        for day, version, os_version, count in rows.values_list(
            "day", "release", "os_version", "count"
        )
    }
    of_an_os = SESSIONS_A_CRASH * crash_count / DAYS / len(RELEASES)
    counters = []
    for days_ago, os_version in itertools.product(range(DAYS + 1), RELEASES):
        day = timezone.now().date() - timedelta(days_ago)
        for version, share in zip(rollouts.VERSIONS, rollouts.shares(days_ago), strict=True):
            crashes = crashed.get((day, version, os_version), 0)
            if sessions := round(of_an_os * share) + crashes:
                group = Group(project.pk, day, version, "production", "Android", os_version)
                counters.append(SessionCount(**group._asdict(), sessions=sessions, crashed=crashes))
    SessionCount.objects.bulk_create(counters, batch_size=2000)
    session_days.rebuild(project)


if __name__ == "__main__":
    crash_count, issue_count = map(int, sys.argv[1:])
    default = Project.objects.get(slug="default")
    if connection.vendor == "sqlite":  # Only for this process, which writes all over each index.
        connection.cursor().execute("PRAGMA cache_size = -2000000")
    add_issues(default, issue_count)
    add_crashes(default, crash_count - issue_count)
    add_sessions(default, crash_count)
    if connection.vendor == "postgresql":  # Its autovacuum would get there in time.
        connection.cursor().execute("VACUUM ANALYZE")
