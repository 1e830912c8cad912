"""Cutting a regrouping into steps that reach the same issues as one transaction would."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ingest.grouping import ComputedSignature
from ingest.models import Trace
from symbols.base.batches import chunked, grouped

#: Each part may split or join an issue, which takes some twenty queries.
STEP_PARTS = 4
#: Traces that keep their signature need only their titles.
STEP_UNMOVED = 20


@dataclass
class Part:
    """The traces that go from one signature's key to another."""

    old_key: str
    new_key: str
    trace_ids: list[int] = field(default_factory=list)
    crashes: int = 0


class Step(NamedTuple):
    #: The traces to regroup together.
    trace_ids: list[int]
    #: The new signatures of these, and of the other traces that decide where they go.
    signed: Mapping[int, ComputedSignature]


def in_steps(signed: Mapping[int, ComputedSignature]) -> Iterator[Step]:
    moving = []
    unmoved = []
    for part in _parts(signed):
        if part.old_key == part.new_key:
            unmoved += part.trace_ids
        else:
            moving.append(part)
    for trace_ids in chunked(unmoved, STEP_UNMOVED):
        yield Step(trace_ids, signed)
    for related in _related(moving):
        related_signed = {pk: signed[pk] for pk in _trace_ids(related)}
        for parts in chunked(_in_order(related), STEP_PARTS):
            yield Step(_trace_ids(parts), related_signed)


def _trace_ids(parts: list[Part]) -> list[int]:
    return [pk for part in parts for pk in part.trace_ids]


def _parts(signed: Mapping[int, ComputedSignature]) -> list[Part]:
    """Return the parts, oldest first."""
    parts: dict[tuple[str, str], Part] = {}
    traces = Trace.objects.filter(pk__in=signed).order_by("serial")
    rows = traces.values_list("pk", "signature__key", "signature__separated_from", "count")
    for pk, old_key, separated_from, count in rows:
        keys = (separated_from or old_key, signed[pk].key)
        part = parts.setdefault(keys, Part(*keys))
        part.trace_ids.append(pk)
        part.crashes += count
    return list(parts.values())


def _related(parts: list[Part]) -> Iterator[list[Part]]:
    """Group the parts that share a key, directly or through others. No group affects another."""
    positions_by_key = defaultdict(list)
    for position, part in enumerate(parts):
        positions_by_key[part.old_key].append(position)
        positions_by_key[part.new_key].append(position)
    for first in parts:
        positions, keys = set(), [first.old_key]
        while keys:
            for position in positions_by_key.pop(keys.pop(), []):
                positions.add(position)
                keys += [parts[position].old_key, parts[position].new_key]
        if positions:
            yield [parts[position] for position in sorted(positions)]


def _in_order(parts: list[Part]) -> list[Part]:
    """Order related parts, for when they take several steps.

    A signature's largest part goes last, since whatever stays longest keeps the issue. Signatures
    whose key others want go first, so that those others are not joined to an issue that is leaving.
    Then come signatures that move whole, so that a part split off elsewhere finds their issue.
    """
    wanted = {part.new_key for part in parts}
    sources = list(grouped(parts, lambda part: part.old_key).values())
    sources.sort(key=lambda own: (own[0].old_key not in wanted, len(own) > 1))
    ordered: list[Part] = []
    for own in sources:
        largest_first = sorted(own, key=lambda part: -part.crashes)
        ordered += reversed(largest_first)
    return ordered
