"""An upgrade joins no stored issues, even where its rules give two of them one signature.

The later to arrive there keeps its stacks under a key of its own, and the join is suggested.
Call these inside `Project.locked`.
"""

from collections.abc import Collection

from ingest.grouping.matching import Basis
from ingest.issues.splits import Part
from ingest.issues.suggestions import Evidence, suggest
from ingest.models import Issue, Signature, Trace

REASON = "Today's rules give both stacks the same signature."


class UpgradeGuard:
    """Within one step of regrouping."""

    def __init__(self, moving_ids: Collection[int], new_issues: Collection[Issue]) -> None:
        """Take the traces that move, and the issues that this step has split off for them."""
        upgraded = Trace.objects.filter(
            pk__in=moving_ids, awaits_new_rules=True, has_late_symbols=False
        )
        self._upgraded_ids = set(upgraded.values_list("pk", flat=True))
        self._new_issues = new_issues
        #: A trace's id, and the signature that it was kept out of.
        self._held_back: list[tuple[int, Signature]] = []

    def admits(self, part: Part, signature: Signature) -> bool:
        """Tell whether a part may move into a signature, and if not remember to suggest it."""
        trace_id = min(self._upgraded_ids.intersection(part.trace_ids), default=None)
        if trace_id is None or part.home in self._new_issues:
            return True
        if part.home.survivor().pk == signature.issue_id:
            return True
        self._held_back.append((trace_id, signature))
        return False

    def suggest_joins(self) -> None:
        """Call this once the traces have moved."""
        for trace_id, signature in self._held_back:
            others = Trace.objects.filter(signature=signature.pk).order_by("serial")
            if other_id := others.values_list("pk", flat=True).first():
                suggest(Evidence(trace_id, other_id, 1.0, Basis.STACKS.value, REASON))
