"""What a project's new patterns would move, worked out without storing anything."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet

from ingest import grouping
from ingest.grouping.rules import read_patterns
from ingest.grouping.text.globs import longest_piece
from ingest.issues.regroup import find_signatures
from ingest.models import Issue, Project, Trace

#: Signing these takes about a second.
MAX_TRACES = 1000


@dataclass
class Move:
    """The crashes of one issue that would get one new signature."""

    issue: Issue
    signature: grouping.ComputedSignature
    crashes: int = 0
    #: The other issues whose crashes would have that signature too.
    joins: list[Issue] = field(default_factory=list)


@dataclass
class Preview:
    #: Largest first.
    moves: list[Move]
    examined: int
    traces: int

    @property
    def crashes(self) -> int:
        return sum(move.crashes for move in self.moves)

    @property
    def issues(self) -> int:
        return len({move.issue for move in self.moves})


def preview_patterns(project: Project, edited: Project) -> Preview:
    """Take the project as it is stored, and a copy of it with the new patterns."""
    traces = project.traces.filter(signature__issue__is_deleted=False)
    total = traces.count()
    if total > MAX_TRACES:
        traces = traces.filter(_names_a_changed_pattern(project, edited))
    ids = list(traces.order_by("-count", "pk").values_list("pk", flat=True)[:MAX_TRACES])
    moves, moving_ids = _moves(Trace.objects.filter(pk__in=ids), edited.rules)
    _add_joins(project, moves, moving_ids)
    moves.sort(key=lambda move: (-move.crashes, move.issue.pk))
    return Preview(moves, len(ids), total)


def _names_a_changed_pattern(project: Project, edited: Project) -> Q:
    """Select the traces that hold the longest plain part of a pattern that came or went."""
    changed = _difference(project.skip_patterns, edited.skip_patterns)
    changed |= _difference(project.prefix_patterns, edited.prefix_patterns)
    selected = Q(pk__in=[])
    for pattern in changed:
        piece = longest_piece(pattern.removeprefix("module:").strip().lower())
        selected |= Q(search_text__contains=piece)
    return selected


def _difference(old: str, new: str) -> set[str]:
    return set(read_patterns(old)) ^ set(read_patterns(new))


def _moves(traces: QuerySet[Trace], rules: grouping.Rules) -> tuple[list[Move], set[int]]:
    """Return the moves, and the ids of the traces in them."""
    moves: dict[tuple[int, str], Move] = {}
    moving_ids = set()
    traces = traces.select_related("signature__issue__project").order_by("serial")
    for trace in traces.defer("packed_sample", "packed_decisions", "search_text"):
        signed = grouping.sign(trace.resolved, rules)
        if signed.key != trace.signature.signed_key:
            issue = trace.signature.issue
            move = moves.setdefault((issue.pk, signed.key), Move(issue, signed))
            move.crashes += trace.count
            moving_ids.add(trace.pk)
    return list(moves.values()), moving_ids


def _add_joins(project: Project, moves: list[Move], moving_ids: set[int]) -> None:
    issues_by_key = defaultdict(set)
    for move in moves:
        issues_by_key[move.signature.key].add(move.issue)
    for key, signature in find_signatures(project, list(issues_by_key)).items():
        if signature.key == key and signature.traces.exclude(pk__in=moving_ids).exists():
            issues_by_key[key].add(signature.issue)
    for move in moves:
        others = issues_by_key[move.signature.key] - {move.issue}
        move.joins = sorted(others, key=lambda issue: issue.pk)
