"""Crashes that may belong to several releases, without the builds that would make them so."""

from dataclasses import replace

from ingest.counts.edits import Edit, save_edits
from ingest.models import Project
from tests.support.dated_crashes import on_android


def in_one_of(project, candidates, *frames, **report):
    crash = on_android(project, *frames, **report)
    facts = replace(crash.environment.facts, candidates=tuple(candidates))
    with Project.locked(project.pk):
        save_edits(project, [Edit(crash, facts, crash.issue_id)])
    return crash
