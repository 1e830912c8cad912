"""Suggesting which stored issues are one bug, after an upgrade, new patterns or a new index.

None of these joins anything. What the second stage would have joined is left for a person.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator

from ingest import changes
from ingest.index.search import find_neighbours, load_outlines
from ingest.issues.matches.known import Known, load_anchors, load_known, with_anchors
from ingest.issues.matches.second_stage import closest
from ingest.issues.suggestions import Evidence, suggest
from ingest.models import IndexEntry, Project
from symbols.lookup.match import Catalog


def suggest_for_stored(project: Project, trace_ids: Collection[int], catalog: Catalog) -> None:
    """Take traces that were indexed again. Only saving a suggestion takes the project's lock."""
    found = []
    for later, earlier in _to_compare(project, trace_ids):
        if verdict := closest(later.outline, earlier, catalog):
            found.append(Evidence.of(later.trace_id, verdict.known.trace_id, verdict.likeness))
    changes.for_each(project.pk, found, lambda _, evidence: suggest(evidence))


def _to_compare(
    project: Project, trace_ids: Collection[int]
) -> Iterator[tuple[Known, list[Known]]]:
    """Yield signatures, each with those of earlier issues that it would have met on arrival.

    Either side of a pair may be the one that changed: builds are indexed again in any order.
    """
    changed = IndexEntry.objects.filter(trace__in=trace_ids).values_list("pk", flat=True)
    neighbours = find_neighbours(project.pk, load_outlines(changed).values())
    known = load_known(load_outlines(set(neighbours).union(*neighbours.values())).values())
    earlier_ids = defaultdict(set)
    for own_id in known.keys() & neighbours.keys():
        for other_id in known.keys() & neighbours[own_id]:
            if known[other_id].issue_id < known[own_id].issue_id:
                earlier_ids[own_id].add(other_id)
            elif known[other_id].issue_id > known[own_id].issue_id and other_id not in neighbours:
                earlier_ids[other_id].add(own_id)
    anchors = load_anchors(known.values())
    for later_id in sorted(earlier_ids):
        if not known[later_id].is_unconfirmed:
            earlier = [known[pk] for pk in earlier_ids[later_id]]
            yield known[later_id], with_anchors(earlier, anchors)
