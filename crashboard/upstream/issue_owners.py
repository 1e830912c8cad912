"""The owners of stored issues. Pages, the API and digests share these."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from crashboard.upstream import owners
from crashboard.upstream.models import Library, OwnTracker
from crashboard.upstream.owner_rules import Kind, OwnerRule
from crashboard.upstream.owners import Owner
from ingest.issues import queries
from ingest.models import Issue, Trace


def owners_of(issue: Issue) -> list[Owner]:
    return _chains([issue]).get(issue.pk, [])


def libraries_of(project_id: int) -> list[OwnerRule]:
    return [library.compiled() for library in Library.objects.filter(project=project_id)]


def library_names(issue: Issue) -> list[str]:
    """Return the issue's owners that have versions of their own, unlike the OS and the app."""
    return [owner.name for owner in owners_of(issue) if owner.kind not in (Kind.SYSTEM, Kind.APP)]


def first_owners(issues: Iterable[Issue]) -> dict[int, Owner]:
    """Return each issue's first owner by the issue's id, in four queries."""
    return {pk: chain[0] for pk, chain in _chains(list(issues)).items()}


def _chains(issues: Sequence[Issue]) -> dict[int, list[Owner]]:
    project_ids = {issue.project_id for issue in issues}
    traces = Trace.objects.only("packed_resolved").in_bulk(
        [issue.trace_id for issue in issues if issue.trace_id]
    )
    libraries = defaultdict(list)
    for library in Library.objects.filter(project__in=project_ids):
        libraries[library.project_id].append(library.compiled())
    own = {
        row.project_id: row.tracker for row in OwnTracker.objects.filter(project__in=project_ids)
    }
    emulated = queries.only_on_emulators([issue.pk for issue in issues])
    return {
        issue.pk: owners.chain(
            replace(traces[issue.trace_id].resolved, emulator=issue.pk in emulated),
            libraries[issue.project_id],
            own.get(issue.project_id),
        )
        for issue in issues
        if issue.trace_id in traces
    }
