"""Resolving and signing stored traces again, after a build arrived or the rules changed."""

import logging
from dataclasses import dataclass

from django.utils import timezone

from ingest import changes
from ingest.index.entries import update_outlines
from ingest.issues import regroup_order, update_crashes
from ingest.issues.regroup import regroup
from ingest.issues.variants import moves
from ingest.issues.variants.naming import update_variants
from ingest.models import Project, Trace, TraceModule
from ingest.traces.analyse import Analysis, analyse, save_modules
from ingest.traces.rematching import Rematching, note_late_symbols
from symbols.base.batches import chunked, grouped
from symbols.base.errors import OutageError
from symbols.base.jobs import Lease, drain, finish
from symbols.builds.catalog import StoredCatalog

logger = logging.getLogger(__name__)

BATCH_SIZE = 500
STEP_TRACES = 10


def refresh_pending() -> int:
    traces = Trace.objects.defer("packed_resolved", "packed_decisions", "search_text")
    return drain(traces, refresh_batch, batch_size=BATCH_SIZE)


def refresh_batch(lease: Lease[Trace]) -> None:
    catalog = StoredCatalog()
    for project_id, traces in grouped(lease.jobs, lambda trace: trace.project_id).items():
        project = Project.including_deleted.get(pk=project_id)
        analyses = {}
        for trace in traces:
            try:
                analyses[trace] = analyse(trace.sample, project, catalog, trace.chosen)
            except OutageError as error:
                logger.warning("A stack waits for an outage to end: %s", error)
                lease.defer(trace)
        _Saving(lease, analyses, Rematching(project, catalog, _by_id(analyses))).run(project_id)


def _by_id(analyses: dict[Trace, Analysis]) -> dict[int, Analysis]:
    return {trace.pk: analysis for trace, analysis in analyses.items()}


@dataclass
class _Saving:
    """Writing a batch's analyses in steps. A trace is finished by the last step that it needs."""

    lease: Lease[Trace]
    analyses: dict[Trace, Analysis]
    rematching: Rematching

    def run(self, project_id: int) -> None:
        started_at = timezone.now()
        changes.for_each(project_id, chunked(self.analyses, STEP_TRACES), self._save_columns)
        signed = {trace.pk: analysis.signature for trace, analysis in self.analyses.items()}
        self.rematching.before_regrouping()
        changes.for_each(project_id, regroup_order.in_steps(signed), self._regroup)
        self.rematching.after_regrouping()
        changed = [trace for trace in self.analyses if trace.pk in self.rematching.changed]
        changes.for_each(project_id, chunked(changed, changes.STEP_ROWS), self._finish)
        changes.for_each(project_id, chunked(signed, changes.STEP_ROWS), moves.collect_strays)
        changes.advance(moves.pending(project_id).filter(created_at__gte=started_at), moves.step)
        started = update_crashes.pending(project_id).filter(created_at__gte=started_at)
        changes.advance(started, update_crashes.step)

    def _save_columns(self, project: Project, traces: list[Trace]) -> None:
        held = {trace: self.analyses[trace] for trace in self.lease.still_held(*traces)}
        note_late_symbols(held)
        for trace, analysis in held.items():
            Trace.objects.filter(pk=trace.pk).update(**analysis.columns)
        update_variants(project, {trace.pk: analysis.site for trace, analysis in held.items()})
        TraceModule.objects.filter(trace__in=held).delete()
        save_modules(held.items())

    def _regroup(self, project: Project, step: regroup_order.Step) -> None:
        traces = [trace for trace in self.analyses if trace.pk in step.trace_ids]
        held = self.lease.still_held(*traces)
        regroup(project, step.signed, [trace.pk for trace in held])
        self.lease.rows(*traces).filter(awaits_new_rules=True).update(awaits_new_rules=False)
        update_outlines(project, {trace.pk: self.analyses[trace].outline for trace in held})
        unchanged = self.lease.rows(*traces).exclude(pk__in=self.rematching.changed)
        finish(unchanged, Trace.Status.PROCESSED)

    def _finish(self, project: Project, traces: list[Trace]) -> None:
        self.lease.rows(*traces).update(has_late_symbols=False)
        finish(self.lease.rows(*traces), Trace.Status.PROCESSED)
