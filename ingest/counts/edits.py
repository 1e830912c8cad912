"""Giving stored crashes other facts or another issue. Call this inside `Project.locked`."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import connection

from ingest.counts import environments, ledger
from ingest.counts.entries import entry_for
from ingest.facts import Facts
from ingest.models import Crash, Project


class Edit(NamedTuple):
    #: As it is stored, loaded `with_facts`.
    crash: Crash
    facts: Facts
    issue_id: int


def save_edits(project: Project, edits: Sequence[Edit]) -> None:
    """Write the edits, and move the crashes' counts with them."""
    if not edits:
        return
    crashes = [edit.crash for edit in edits]
    old = [entry_for(crash, crash.environment.facts) for crash in crashes]
    stored = environments.set_facts(project, {edit.crash: edit.facts for edit in edits})
    new = []
    for crash, facts, issue_id in edits:
        crash.issue_id = issue_id
        new.append(entry_for(crash, stored[facts].summed))
    _save(crashes)
    ledger.replace(project, old, new)


def _save(crashes: list[Crash]) -> None:
    """`bulk_update` would take longer to build its statement than all else here together."""
    table = Crash._meta.db_table
    with connection.cursor() as cursor:
        cursor.executemany(
            f'UPDATE "{table}" SET "issue_id" = %s, "environment_id" = %s WHERE "id" = %s',
            [(crash.issue_id, crash.environment_id, crash.pk) for crash in crashes],
        )
