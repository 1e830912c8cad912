"""The columns that an issue takes from its traces. Call this inside `Project.locked`."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, PositiveBigIntegerField, Q, Subquery, Value
from django.db.models.functions import Coalesce, Least

from ingest.grouping.titles import MAX_TITLE
from ingest.issues.family import survivor_ids
from ingest.models import Issue, Signature, Split, Trace, Variant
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
    by_issue = grouped(_candidates(issue_ids), lambda candidate: candidate.issue_id)
    sides = _sides_of_splits(by_issue)
    for issue_id, candidates in by_issue.items():
        best = min(candidates, key=lambda candidate: candidate.rank)
        first_serial = min(candidate.first_serial for candidate in candidates)
        serial = Value(first_serial, PositiveBigIntegerField())
        Issue.objects.filter(pk=issue_id).update(
            trace=best.trace,
            title=_with_site(best) if issue_id in sides else best.title,
            library=best.trace.library,
            signal=best.trace.signal,
            kind=best.trace.kind,
            serial=Least(Coalesce("announced_as", serial), serial),
        )


def _sides_of_splits(issue_ids: Iterable[int]) -> set[int]:
    """Return the issues that would have the same title as one that a split keeps apart."""
    projects = Issue.objects.filter(pk__in=issue_ids).values("project")
    splits = Split.objects.in_force().filter(project__in=projects, source__is_deleted=False)
    pairs = list(splits.values_list("issue", "source"))
    survivors = survivor_ids({pk for pair in pairs for pk in pair})
    sides = set()
    for part_id, source_id in pairs:
        if survivors[part_id] != survivors[source_id]:
            sides |= {survivors[part_id], survivors[source_id]}
    return sides


def _with_site(candidate: _Candidate) -> str:
    variant = Variant.objects.filter(traces=candidate.trace).first()
    if not variant or variant.title.startswith(candidate.title):
        return variant.title if variant else candidate.title
    site = variant.title[: MAX_TITLE // 2]
    return f"{candidate.title[: MAX_TITLE - len(site) - 3]} ({site})"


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
