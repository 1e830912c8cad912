"""Comparing the stacks of joins and suggestions again, after one of them has changed."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Q, QuerySet

from ingest import changes
from ingest.grouping.matching import Likeness, Outline, compare
from ingest.issues.matches.second_stage import is_proposed
from ingest.issues.stored_matches import take_apart
from ingest.issues.suggestions import Evidence
from ingest.models import Match, Project, Signature, Trace
from ingest.traces.analyse import Analysis, analyse
from symbols.base.batches import chunked
from symbols.base.errors import OutageError
from symbols.builds.catalog import StoredCatalog

logger = logging.getLogger(__name__)

STEP_MATCHES = 10


class Recheck(NamedTuple):
    """What a match rests on now, and whether that is still enough."""

    match_id: int
    evidence: Evidence
    holds: bool


@dataclass
class Rechecking:
    """The stacks are compared outside the lock, and the outcomes saved in steps."""

    project: Project
    catalog: StoredCatalog
    #: By trace id. Other traces are analysed afresh, since they may be waiting for that too.
    analyses: Mapping[int, Analysis]
    _others: dict[int, Analysis] = field(default_factory=dict)

    def joins(self, trace_ids: Collection[int]) -> None:
        """Take apart the joins of these traces that their new symbols show to be two bugs."""
        rechecks = []
        for match in self._involving(Match.objects.joined().filter(is_accepted=False), trace_ids):
            own_id = _own_trace(match.issue.family(), match.trace_id)
            other_id = _own_trace([match.other_id], match.other_trace_id)
            if own_id and other_id and (likeness := self._compare(own_id, other_id)):
                holds = likeness.may_join or self._is_undecided(match, own_id, other_id, likeness)
                rechecks.append(Recheck(match.pk, Evidence.of(own_id, other_id, likeness), holds))
        changes.for_each(self.project.pk, chunked(rechecks, STEP_MATCHES), _save_joins)

    def suggestions(self, trace_ids: Collection[int]) -> None:
        """Update the suggestions of these traces, and drop those that no longer apply."""
        rechecks = []
        for match in self._involving(Match.objects.suggested(), trace_ids):
            own_id, other_id = match.trace_id, match.other_trace_id
            if not (own_id and other_id) or _are_signed_alike(own_id, other_id):
                continue
            if likeness := self._compare(own_id, other_id):
                evidence = Evidence.of(own_id, other_id, likeness)
                rechecks.append(Recheck(match.pk, evidence, is_proposed(likeness)))
        changes.for_each(self.project.pk, chunked(rechecks, STEP_MATCHES), _save_suggestions)

    def _involving(self, matches: QuerySet[Match], trace_ids: Collection[int]) -> list[Match]:
        involved = matches.filter(Q(trace__in=trace_ids) | Q(other_trace__in=trace_ids))
        return list(involved.select_related("issue").order_by("pk"))

    def _compare(self, trace_id: int, other_id: int) -> Likeness | None:
        try:
            own, other = self._analysis(trace_id), self._analysis(other_id)
        except Trace.DoesNotExist:
            return None
        except OutageError as error:
            logger.warning("A match was not checked again, because of an outage: %s", error)
            return None
        return compare(own.outline, other.outline, self.catalog)

    def _is_undecided(self, match: Match, own_id: int, other_id: int, likeness: Likeness) -> bool:
        """Tell whether stacks that would not join today still fail to show two bugs."""
        own, other = self._analysis(own_id), self._analysis(other_id)
        if own.signature.key == other.signature.key:
            return True
        if _is_named(own.outline) != _is_named(other.outline) and likeness.is_worth_suggesting:
            return True
        shared = Signature.objects.filter(project=self.project, key=own.signature.key)
        return shared.filter(home=match.issue.merged_into_id).exists()

    def _analysis(self, trace_id: int) -> Analysis:
        if trace_id in self.analyses:
            return self.analyses[trace_id]
        if trace_id not in self._others:
            trace = Trace.objects.only("packed_sample", "chosen").get(pk=trace_id)
            self._others[trace_id] = analyse(trace.sample, self.project, self.catalog, trace.chosen)
        return self._others[trace_id]


def _own_trace(home_ids: list[int], preferred_id: int | None) -> int | None:
    """Return the trace that a match was made by, or another if regrouping has split that off."""
    own = Trace.objects.filter(Q(home__in=home_ids) | Q(home=None, signature__home__in=home_ids))
    if preferred_id and own.filter(pk=preferred_id).exists():
        return preferred_id
    return own.order_by("serial").values_list("pk", flat=True).first()


def _are_signed_alike(trace_id: int, other_id: int) -> bool:
    """Such stacks are in two issues only because an upgrade joins none."""
    signatures = Signature.objects.filter(traces__in=[trace_id, other_id])
    return len({signature.signed_key for signature in signatures}) == 1


def _is_named(outline: Outline) -> bool:
    return next((bool(call.name) for call in outline.calls if not call.is_general), False)


def _save_joins(project: Project, rechecks: list[Recheck]) -> None:
    reasons = {}
    for pk, evidence, holds in rechecks:
        if holds:
            _update(Match.objects.joined().filter(pk=pk), evidence)
        else:
            reasons[pk] = f"Symbols show two bugs. {evidence.reason}"
    take_apart(project, reasons)


def _save_suggestions(project: Project, rechecks: list[Recheck]) -> None:
    for pk, evidence, holds in rechecks:
        row = project.matches.suggested().filter(pk=pk, trace=evidence.trace_id)
        if holds:
            _update(row, evidence)
        else:
            row.delete()


def _update(row: QuerySet[Match], evidence: Evidence) -> None:
    ids = {evidence.trace_id, evidence.other_trace_id}
    if Trace.objects.filter(pk__in=ids).count() == len(ids):  # Neither was deleted meanwhile.
        row.update(**evidence._asdict())
