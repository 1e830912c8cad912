"""The second stage for traces that are resolved and signed again.

Only symbols that were uploaded make or end joins. New rules, patterns, readers and indexes give
suggestions at most, so an upgrade joins nothing and a pattern can be taken back exactly.
"""

from collections.abc import Mapping

from django.db.models import Exists, OuterRef

from ingest import changes
from ingest.index.entries import changed_outlines
from ingest.issues.matches.changed_signatures import LateMatch
from ingest.issues.matches.reindexed_signatures import suggest_for_stored
from ingest.models import Project, Trace, TraceModule
from ingest.traces.analyse import Analysis
from ingest.traces.rechecks import Rechecking
from symbols.builds.catalog import StoredCatalog
from symbols.models import Revision


def note_late_symbols(analyses: Mapping[Trace, Analysis]) -> None:
    """Mark the traces that an upload has changed. Call it just before saving their analyses."""
    uploads = Revision.objects.filter(key=OuterRef("key"), last_upload__gt=OuterRef("revision"))
    behind = TraceModule.objects.filter(Exists(uploads), trace__in=analyses)
    behind_ids = set(behind.values_list("trace", flat=True))
    for trace, analysis in analyses.items():
        if trace.pk in behind_ids:
            row = Trace.objects.filter(pk=trace.pk)
            changed = row.exclude(packed_resolved=analysis.columns["packed_resolved"])
            changed.update(has_late_symbols=True)


class Rematching:
    """One batch of traces, with their new analyses by id."""

    def __init__(
        self, project: Project, catalog: StoredCatalog, analyses: Mapping[int, Analysis]
    ) -> None:
        self._project, self._catalog, self._analyses = project, catalog, analyses
        self._rechecking = Rechecking(project, catalog, analyses)
        self._late: set[int] = set()
        #: The traces that have late symbols, a new key or a new outline, oldest first.
        self.changed: list[int] = []

    def before_regrouping(self) -> None:
        """End disproved joins now: a stack that still held on would take its issue along."""
        outdated = changed_outlines({pk: each.outline for pk, each in self._analyses.items()})
        traces = Trace.objects.filter(pk__in=self._analyses).select_related("signature")
        columns = ("has_late_symbols", "signature__key", "signature__separated_from")
        for trace in traces.only(*columns).order_by("serial"):
            if trace.has_late_symbols:
                self._late.add(trace.pk)
            has_new_key = trace.signature.signed_key != self._analyses[trace.pk].signature.key
            if trace.has_late_symbols or has_new_key or trace.pk in outdated:
                self.changed.append(trace.pk)
        self._rechecking.joins(self._late)

    def after_regrouping(self) -> None:
        # Again, since regrouping may have split off the stack that a join was made by.
        self._rechecking.joins(self._late)
        self._rechecking.suggestions(list(self._analyses))
        suggest_for_stored(self._project, set(self.changed) - self._late, self._catalog)
        found = []
        for pk in self.changed:
            if pk in self._late and (match := LateMatch.find(self._project, pk, self._catalog)):
                found.append(match)
        changes.for_each(self._project.pk, found, lambda project, match: match.save(project))
