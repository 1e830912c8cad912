"""The second stage for a stored signature whose stack has changed.

It ends as if the two signatures had arrived with these stacks: the later issue joins the earlier.
"""

from dataclasses import dataclass

from ingest.grouping.matching import compare
from ingest.index.search import StoredOutline, find_candidates, load_outlines
from ingest.issues import stored_matches
from ingest.issues.matches.known import Known, load_anchors, load_known, with_anchors
from ingest.issues.matches.second_stage import Verdict, closest, is_proposed, spare_ignored
from ingest.issues.refusals import kept_apart_from
from ingest.issues.suggestions import Evidence, suggest
from ingest.models import IndexEntry, Issue, Match, Project, Signature
from symbols.lookup.match import Catalog

#: An issue with more signatures than this joins another only if a person accepts that.
MAX_SIGNATURES = 30


@dataclass
class LateMatch:
    """A changed signature, and those of other issues that it is like."""

    signature_id: int
    alike_ids: list[int]
    catalog: Catalog

    @classmethod
    def find(cls, project: Project, trace_id: int, catalog: Catalog) -> "LateMatch | None":
        """Search for the signature that is compared by this trace, if any. This needs no lock."""
        entries = IndexEntry.objects.filter(trace=trace_id).values_list("pk", flat=True)
        for own in load_outlines(entries).values():
            (found,) = find_candidates(project.pk, [own.outline])
            if alike := [each.signature_id for each in found.stored if _alike(own, each, catalog)]:
                return cls(own.signature_id, alike, catalog)
        return None

    def save(self, project: Project) -> None:
        """Join or suggest, by how things stand now. Call this inside `Project.locked`."""
        stored = load_outlines([self.signature_id, *self.alike_ids]).values()
        known = load_known(stored)
        if self.signature_id not in known:
            return
        if self._match(project, known[self.signature_id], list(known.values())):
            known = load_known(stored)
        for pk in sorted(known):
            if self._match(project, known[pk], [known[self.signature_id]]):
                known = load_known(stored)

    def _match(self, project: Project, later: Known, others: list[Known]) -> bool:
        """Match a signature with those of `others` in earlier issues, and tell if it joined."""
        verdict = self._decide(later, [each for each in others if each.issue_id < later.issue_id])
        if not verdict:
            return False
        if Signature.objects.filter(traces=later.trace_id, split__isnull=False).exists():
            return False  # A person split it off, and it does not speak for the issue that it left.
        evidence = Evidence.of(later.trace_id, verdict.known.trace_id, verdict.likeness)
        may_join = project.joins_similar_stacks and verdict.joins
        if not may_join or not self._speaks_for_its_issue(later, verdict):
            suggest(evidence)
            return False
        match = project.matches.create(
            state=Match.State.JOINED,
            issue_id=later.issue_id,
            other_id=verdict.known.home_id,
            **evidence._asdict(),
        )
        stored_matches.join(project, match, Issue.objects.get(pk=verdict.known.anchor_id))
        return True

    def _decide(self, later: Known, earlier: list[Known]) -> Verdict | None:
        if not earlier:
            return None
        earlier = with_anchors(earlier, load_anchors(earlier))
        apart = kept_apart_from(later.issue_id)
        earlier = [each for each in earlier if each.issue_id not in apart]
        verdict = closest(later.outline, earlier, self.catalog)
        return spare_ignored(later.outline, earlier, verdict, self.catalog)

    def _speaks_for_its_issue(self, later: Known, verdict: Verdict) -> bool:
        """Signatures that joined the later issue come along, so each must fit too: no chains."""
        signatures = Signature.objects.filter(issue=later.issue_id).values_list("pk", flat=True)
        ids = list(signatures[: MAX_SIGNATURES + 1])
        if later.is_unconfirmed or len(ids) > MAX_SIGNATURES:
            return False
        members = load_known(load_outlines(ids).values())
        joined = [each for each in members.values() if each.is_unconfirmed]
        goal = verdict.known.outline
        return all(compare(each.outline, goal, self.catalog).may_join for each in joined)


def _alike(own: StoredOutline, other: StoredOutline, catalog: Catalog) -> bool:
    if own.issue_id == other.issue_id:
        return False
    earlier, later = (own, other) if own.issue_id < other.issue_id else (other, own)
    return is_proposed(compare(later.outline, earlier.outline, catalog))
