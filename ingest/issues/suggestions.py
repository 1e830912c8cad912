"""Matches that wait for a person. Call these inside `Project.locked`."""

from collections.abc import Collection
from typing import NamedTuple

from django.db.models import F

from ingest.grouping.matching import Likeness
from ingest.issues.refusals import kept_apart_from
from ingest.models import Issue, Match, Trace


class Evidence(NamedTuple):
    """Two stored stacks, and what comparing them gave."""

    trace_id: int
    other_trace_id: int
    score: float
    basis: str
    reason: str

    @classmethod
    def of(cls, trace_id: int, other_trace_id: int, likeness: Likeness) -> "Evidence":
        return cls(trace_id, other_trace_id, likeness.score, likeness.basis.value, likeness.reason)

    def swapped(self) -> "Evidence":
        return self._replace(trace_id=self.other_trace_id, other_trace_id=self.trace_id)


def suggest(evidence: Evidence) -> Match | None:
    """Offer to join the issues that two stacks are in now. A pair keeps its best suggestion.

    Nothing is offered if they are one issue, if one is gone, or if a person keeps them apart.
    """
    ids = [evidence.trace_id, evidence.other_trace_id]
    traces = Trace.objects.filter(pk__in=ids, signature__issue__is_deleted=False)
    issue_ids = dict(traces.values_list("pk", "signature__issue"))
    if len(set(issue_ids.values())) < len(ids):
        return None
    if issue_ids[evidence.trace_id] < issue_ids[evidence.other_trace_id]:
        evidence = evidence.swapped()
    issue = Issue.objects.get(pk=issue_ids[evidence.trace_id])
    other_id = issue_ids[evidence.other_trace_id]
    if other_id in kept_apart_from(issue.pk):
        return None
    match, _ = Match.objects.get_or_create(
        project_id=issue.project_id,
        state=Match.State.SUGGESTED,
        issue=issue,
        other_id=other_id,
        defaults=evidence._asdict(),
    )
    if evidence.score > match.score:
        Match.objects.filter(pk=match.pk).update(**evidence._asdict())
        match.refresh_from_db()
    return match


def follow_issues(issue_ids: Collection[int], survivor_ids: Collection[int]) -> None:
    """After these issues' families changed, move their suggestions to where the stacks are now.

    Those that no longer apply are dropped.
    """
    suggested = Match.objects.suggested().involving(list(issue_ids))
    in_place = suggested.filter(
        issue=F("trace__signature__issue"), other=F("other_trace__signature__issue")
    )
    for match in suggested.exclude(pk__in=in_place.values("pk")).order_by("pk"):
        match.delete()
        if match.trace_id and match.other_trace_id:
            ids = match.trace_id, match.other_trace_id
            suggest(Evidence(*ids, match.score, match.basis, match.reason))
    for survivor_id in survivor_ids:
        own = Match.objects.suggested().involving([survivor_id])
        if own.exists():
            own.involving(list(kept_apart_from(survivor_id))).delete()
