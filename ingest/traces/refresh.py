"""Resolving and signing stored traces again, after a build arrived or the rules changed."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from itertools import chain

from django.db.models import Exists, F, OuterRef, QuerySet

from ingest.counts import ledger
from ingest.facts import Facts
from ingest.issues import events
from ingest.issues.regroup import regroup
from ingest.models import Crash, Environment, Project, Trace, TraceModule
from ingest.traces.analyse import analyse, save_modules
from symbols.base.batches import chunked, grouped
from symbols.base.jobs import Lease, drain, finish, requeue
from symbols.builds.catalog import StoredCatalog
from symbols.models import Revision

BATCH_SIZE = 500


def find_outdated() -> None:
    """Requeue every trace that is older than one of its builds or than the rules."""
    behind = TraceModule.objects.filter(key=OuterRef("key"), revision__lt=OuterRef("number"))
    for key, number in Revision.objects.filter(Exists(behind)).values_list("key", "number"):
        outdated = Trace.objects.filter(modules__key=key, modules__revision__lt=number)
        requeue(outdated.filter(status=Trace.Status.PROCESSED))
    for candidate in Project.objects.all():
        if candidate.signed_with != candidate.rules_fingerprint:
            with Project.locked(candidate.pk) as project:
                if project.signed_with != project.rules_fingerprint:
                    requeue(project.traces.all())
                    project.signed_with = project.rules_fingerprint
                    project.save(update_fields=["signed_with"])


def refresh_pending() -> int:
    traces = Trace.objects.defer("packed_resolved", "packed_decisions", "search_text", "terms")
    return drain(traces, refresh_batch, batch_size=BATCH_SIZE)


def is_up_to_date(project: Project) -> bool:
    """Tell whether no regrouping is under way or due."""
    find_outdated()
    return not project.traces.filter(due_at__isnull=False).exists()


def refresh_batch(lease: Lease[Trace]) -> None:
    catalog = StoredCatalog()
    for project_id, traces in grouped(lease.jobs, lambda trace: trace.project_id).items():
        project = Project.objects.get(pk=project_id)
        analyses = {
            trace: analyse(trace.sample, project, catalog, trace.chosen) for trace in traces
        }

        with Project.locked(project_id) as project:
            held = {trace: analyses[trace] for trace in lease.still_held() if trace in analyses}
            for trace, analysis in held.items():
                Trace.objects.filter(pk=trace.pk).update(**analysis.columns)
            _pass_on_app_versions(project, held)
            TraceModule.objects.filter(trace__in=held).delete()
            save_modules(held.items())
            regroup(project, {t.pk: analysis.signature for t, analysis in held.items()})
            finish(lease.rows(*traces), Trace.Status.PROCESSED)


def _pass_on_app_versions(project: Project, traces: Collection[Trace]) -> None:
    """Give crashes the app version of their builds, or clear one that is ambiguous now."""
    inheriting = Crash.objects.filter(trace__in=traces, inherits_app_version=True)
    inheriting = inheriting.exclude(corrections__has_key="app_version")
    outdated = inheriting.exclude(environment__app_version=F("trace__app_version"))
    by_new_facts = _by_new_facts(outdated)
    if not by_new_facts:
        return
    environment_ids = Environment.ids_for(by_new_facts)
    with ledger.recounting(project, list(chain.from_iterable(by_new_facts.values()))):
        for facts, crash_ids in by_new_facts.items():
            for ids in chunked(crash_ids):
                Crash.objects.filter(pk__in=ids).update(environment=environment_ids[facts])
    since_fix = inheriting.filter(occurred_at__gt=F("issue__resolved_at"))
    entries = ledger.crash_entries(since_fix.exclude(issue__resolved_in=""))
    events.record_regressions(project, list(entries))


def _by_new_facts(crashes: QuerySet[Crash]) -> dict[Facts, list[int]]:
    """Group the crashes' ids by the facts that they have with their trace's app version."""
    rows = list(crashes.values_list("pk", "environment", "trace__app_version"))
    environments = Environment.objects.in_bulk({environment_id for _, environment_id, _ in rows})
    groups = defaultdict(list)
    for pk, environment_id, app_version in rows:
        groups[replace(environments[environment_id].facts, app_version=app_version)].append(pk)
    return groups
