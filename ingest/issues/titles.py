"""The columns that an issue takes from its traces. Call this inside `Project.locked`."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, Subquery

from ingest.models import Issue, Signature, Trace
from symbols.base.batches import grouped


class _Candidate(NamedTuple):
    """A signature, and its commonest trace."""

    issue_id: int
    title: str
    is_merged_in: bool
    first_serial: int
    trace: Trace

    @property
    def rank(self) -> tuple[bool, int, int]:
        return self.is_merged_in, -self.trace.count, self.trace.serial


def update_titles(issue_ids: Iterable[int]) -> None:
    """Title each issue by its own commonest stack, not by one that was merged into it."""
    for issue_id, candidates in grouped(_candidates(issue_ids), lambda c: c.issue_id).items():
        best = min(candidates, key=lambda candidate: candidate.rank)
        Issue.objects.filter(pk=issue_id).update(
            trace=best.trace,
            title=best.title,
            library=best.trace.library,
            signal=best.trace.signal,
            kind=best.trace.kind,
            serial=min(candidate.first_serial for candidate in candidates),
        )


def _candidates(issue_ids: Iterable[int]) -> list[_Candidate]:
    """Read three index entries for each signature, however many traces it has."""
    traces = Trace.objects.filter(signature=OuterRef("pk"))
    signatures = Signature.objects.filter(issue__in=issue_ids).annotate(
        is_merged_in=~Q(Exists(traces.filter(home=OuterRef("issue"))) | Q(home=F("issue"))),
        first_serial=Subquery(traces.order_by("serial").values("serial")[:1]),
        commonest=Subquery(traces.order_by("-count", "serial").values("pk")[:1]),
    )
    rows = signatures.values_list("issue", "title", "is_merged_in", "first_serial", "commonest")
    commonest = Trace.objects.only("count", "serial", "library", "signal", "kind").in_bulk(
        [trace_id for *_, trace_id in rows if trace_id]
    )
    return [
        _Candidate(issue_id, title, is_merged_in, first_serial, commonest[trace_id])
        for issue_id, title, is_merged_in, first_serial, trace_id in rows
        if trace_id
    ]
