"""What a project's new patterns would move, worked out without storing anything."""

from collections import Counter
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce

from ingest import grouping
from ingest.grouping.rules import read_patterns
from ingest.grouping.text.globs import longest_piece
from ingest.issues.refusals import KeptApart
from ingest.issues.regroup import find_signatures
from ingest.issues.variant_routes import splits_after_regrouping
from ingest.models import Issue, Project, Signature, Trace
from symbols.base.batches import grouped

#: Signing these takes about a second.
MAX_TRACES = 1000


@dataclass
class Move:
    """The crashes of one issue that would get one new signature."""

    issue: Issue
    signature: grouping.ComputedSignature
    #: The key that it would be stored under, which keeps what a person split off apart.
    key: str
    crashes: int = 0
    #: The other issues whose crashes would have that signature too.
    joins: list[Issue] = field(default_factory=list)
    #: The issues that these crashes belong to, apart from merges and joins.
    home_ids: set[int] = field(default_factory=set)
    #: A match keeps them in their issue whatever their signature, since patterns end no match.
    stays: bool = False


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
    moves, moving_ids = _moves(project, Trace.objects.filter(pk__in=ids), edited.rules)
    _add_joins(project, moves, moving_ids)
    _mark_staying(moves, moving_ids)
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


def _moves(
    project: Project, traces: QuerySet[Trace], rules: grouping.Rules
) -> tuple[list[Move], set[int]]:
    """Return the moves, and the ids of the traces in them."""
    moving, signed = [], {}
    traces = traces.select_related("signature__issue__project").order_by("serial")
    for trace in traces.defer("packed_sample", "packed_decisions", "search_text"):
        signature = grouping.sign(trace.resolved, rules)
        if signature.key != trace.signature.signed_key:
            moving.append(trace)
            signed[trace.pk] = signature
    splits = splits_after_regrouping(project, signed)
    moves: dict[tuple[int, str], Move] = {}
    for trace in moving:
        issue, signature = trace.signature.issue, signed[trace.pk]
        key = splits[trace.pk].key_for(signature.key) if trace.pk in splits else signature.key
        move = moves.setdefault((issue.pk, key), Move(issue, signature, key))
        move.crashes += trace.count
        move.home_ids.add(trace.effective_home_id)
    return list(moves.values()), set(signed)


def _add_joins(project: Project, moves: list[Move], moving_ids: set[int]) -> None:
    moves_by_key = grouped(moves, lambda move: move.key)
    stored = find_signatures(project, list(moves_by_key))
    kept_apart = KeptApart(project)
    for key, arriving in moves_by_key.items():
        target = stored.get(key)
        if not target or target.key != key or not target.traces.exclude(pk__in=moving_ids).exists():
            target = Signature(issue=arriving[0].issue)
        admitted = [move for move in arriving if kept_apart.admits(move.issue, target)]
        together = {target.issue, *(move.issue for move in admitted)}
        for move in admitted:
            move.joins = sorted(together - {move.issue}, key=lambda issue: issue.pk)


def _mark_staying(moves: list[Move], moving_ids: set[int]) -> None:
    """A home that moves as a whole keeps its matches. One that is divided may lose a part."""
    moves_of_home = Counter(pk for move in moves for pk in move.home_ids)
    joined = Issue.objects.filter(
        Q(pk__in=moves_of_home) | Q(merged_into__in=moves_of_home), is_matched=True
    )
    matched = {pk for pair in joined.values_list("pk", "merged_into") for pk in pair}
    if not matched:
        return
    traces = Trace.objects.filter(signature__issue__in={move.issue.pk for move in moves})
    unmoved = traces.exclude(pk__in=moving_ids)
    left_behind = unmoved.values_list(Coalesce("home", "signature__home"), flat=True).distinct()
    whole = {pk for pk in matched.difference(left_behind) if moves_of_home[pk] == 1}
    for move in moves:
        move.stays = move.home_ids <= whole
