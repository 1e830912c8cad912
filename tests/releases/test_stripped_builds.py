"""Stacks that an earlier release resolved with a stripped build come to ask for its debug file."""

from importlib import import_module

from django.apps import apps
from django.db.models import F

from ingest.models import TraceModule
from ingest.traces.missing_builds import missing_builds
from tests.support import crashy
from tests.support.crashes import add_build, crash, settle

MIGRATION = import_module("ingest.migrations.0006_stripped_modules")
SHORT_KEYS = import_module("ingest.migrations.0014_short_lookup_keys")


def test_only_stacks_on_stripped_builds_are_resolved_again(project):
    for path in (crashy.STRIPPED, crashy.DYLIB, crashy.PATCHED):
        add_build(path)
    crash(project, crashy.tombstone())
    crash(project, crashy.lldb_backtrace())
    crash(project, crashy.tombstone(build_id=crashy.PATCHED_ID, pid=7))
    TraceModule.objects.update(is_missing=False, is_stripped=False)
    TraceModule.objects.exclude(build_id="").update(key=F("build_id"))

    MIGRATION.outdate_traces_on_stripped_builds(apps, None)
    SHORT_KEYS.shorten_keys(apps, None)

    assert TraceModule.objects.exclude(revision=0).get().build_id == crashy.PATCHED_ID
    settle()
    assert [(each.name, each.needs) for each in missing_builds(project)] == [
        ("libcrashy.dylib", "debug_file"),
        ("libcrashy.so", "debug_file"),
    ]
