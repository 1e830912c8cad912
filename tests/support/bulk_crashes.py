"""Many crashes of one issue, written as rows and counted by the product's own ledger."""

from datetime import UTC, datetime, time

from ingest.counts import ledger
from ingest.counts.edits import Edit, save_edits
from ingest.counts.entries import entry_for
from ingest.facts import Facts
from ingest.models import Crash, Environment, Issue, Project
from tests.support.crashes import crash, tombstone


def add_crashes(project, function, version, day, installs, os=("Android", "15")) -> Issue:
    """Store a crash for each installation's id, or so many crashes with none.

    A version that is a tuple holds the releases that they may belong to.
    """
    installs = [None] * installs if isinstance(installs, int) else installs
    at = datetime.combine(day, time(12), UTC)
    stated = {"candidates": version} if isinstance(version, tuple) else {"app_version": version}
    facts = Facts(*os, **stated)
    metadata = {"install": installs[0]} if installs[0] else {}
    first = crash(project, tombstone(function, at=f"{at:%Y-%m-%d %H:%M:%S}+0000"), **metadata)
    environment_id = Environment.ids_for([facts])[facts]
    others = [
        Crash(
            project=project,
            issue_id=first.issue_id,
            trace_id=first.trace_id,
            upload_id=first.upload_id,
            details=first.details,
            environment_id=environment_id,
            occurred_at=at,
            received_at=at,
            install=install and project.hash_install(install),
        )
        for install in installs[1:]
    ]
    with Project.locked(project.pk):
        save_edits(project, [Edit(first, facts, first.issue_id)])
        Crash.objects.bulk_create(others)
        ledger.add(project, [entry_for(each, facts) for each in others])
    return Issue.objects.get(pk=first.issue_id)
