"""The crashes of a search as JSON lines."""

import gc
import json
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from crashboard.accounts.models import User
from crashboard.exports.crash_batches import serialize
from crashboard.search.crashes import matching_in_project
from crashboard.search.issues import parse_query, search
from ingest.models import Crash, Project
from symbols.base.batches import chunked

BATCH = 100


def as_json_lines(project: Project, query: str, sort: str, user: User | None) -> Iterator[bytes]:
    """Search at once, and read the crashes as they are asked for."""
    return _chunks(project, _ids(project, query, sort, user))


def _chunks(project: Project, ids: Iterable[int]) -> Iterator[bytes]:
    for batch in chunked(ids, BATCH):
        lines = _lines(project, batch)
        # Prefetched rows and serializers refer to themselves, so dozens of batches would pile up.
        gc.collect(generation=1)
        yield lines


def _ids(project: Project, query: str, sort: str, user: User | None) -> Iterable[int]:
    """Return the crashes in the order of their issues, and the latest of each issue first.

    One statement finds them all, at eight bytes each. Paging by a key would instead miss or repeat
    those whose issue is resolved, merged or regrouped meanwhile.
    """
    terms = parse_query(query)
    results = search(project, terms, user)
    by_issue: dict[int, array[int]] = defaultdict(lambda: array("q"))
    for issue_id in results.sorted_by(sort).values_list("pk", flat=True):
        by_issue[issue_id] = array("q")
    # `Crash.issue` lags behind during a large merge.
    crashes = Crash.objects.filter(
        matching_in_project(project, terms), trace__signature__issue__in=results.issues
    )
    rows = crashes.order_by("-occurred_at", "-pk").values_list("trace__signature__issue", "pk")
    for issue_id, crash_id in rows.iterator():
        by_issue[issue_id].append(crash_id)
    return chain.from_iterable(by_issue.values())


def _lines(project: Project, ids: list[int]) -> bytes:
    found = Crash.objects.visible().with_stacks().order_by().in_bulk(ids)
    crashes = serialize([found[pk] for pk in ids if pk in found], project)
    # All beyond ASCII is escaped, so no reader can take U+2028 or U+0085 for the end of a line.
    return "".join(json.dumps(crash, separators=(",", ":")) + "\n" for crash in crashes).encode()
