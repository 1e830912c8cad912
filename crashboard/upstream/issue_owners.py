"""The owners of stored issues and crashes. Pages, the API and digests share these."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from crashboard.upstream.models import Library, OwnCode
from crashboard.upstream.owner_rules import Kind, OwnerRule
from crashboard.upstream.owners import Owner, chain
from crashboard.upstream.repository_paths import Prefix
from crashboard.upstream.trackers import Tracker
from ingest.crash import Crash
from ingest.issues import queries
from ingest.models import Issue, Project, Trace


@dataclass(slots=True)
class ProjectOwners:
    """What a project's settings add to the built-in owners."""

    libraries: list[OwnerRule] = field(default_factory=list)
    own_tracker: Tracker | None = None
    own_code: set[str] = field(default_factory=set)
    prefixes: list[Prefix] = field(default_factory=list)

    def chain(self, crash: Crash) -> list[Owner]:
        return chain(crash, self.libraries, self.own_tracker, self.own_code, self.prefixes)


def of_projects(project_ids: Collection[int]) -> dict[int, ProjectOwners]:
    found = {pk: ProjectOwners() for pk in project_ids}
    for library in Library.objects.filter(project__in=project_ids):
        found[library.project_id].libraries.append(library.compiled())
    projects = Project.objects.filter(pk__in=project_ids)
    # `crashboard.sources` is a layer above this one, so its Repository is reached by name.
    for project in projects.select_related("own_tracker", "repository"):
        if hasattr(project, "own_tracker"):
            found[project.pk].own_tracker = project.own_tracker.tracker
        if hasattr(project, "repository"):
            found[project.pk].prefixes = project.repository.path_prefixes
    for code in OwnCode.objects.filter(project__in=project_ids):
        found[code.project_id].own_code.add(code.name)
    return found


def owners_of(issue: Issue) -> list[Owner]:
    return _chains([issue]).get(issue.pk, [])


def library_names(issue: Issue) -> list[str]:
    """Return the issue's owners that have versions of their own, unlike the OS and the app."""
    without_versions = (Kind.SYSTEM, Kind.APP, Kind.UNIDENTIFIED)
    return [owner.name for owner in owners_of(issue) if owner.kind not in without_versions]


def first_owners(issues: Iterable[Issue]) -> dict[int, Owner]:
    """Return each issue's first owner by the issue's id, in five queries."""
    return {pk: owners[0] for pk, owners in _chains(list(issues)).items()}


def _chains(issues: Sequence[Issue]) -> dict[int, list[Owner]]:
    traces = Trace.objects.only("packed_resolved").in_bulk(
        [issue.trace_id for issue in issues if issue.trace_id]
    )
    projects = of_projects({issue.project_id for issue in issues})
    emulated = queries.only_on_emulators([issue.pk for issue in issues])
    chains = {}
    for issue in issues:
        if issue.trace_id in traces:
            crash = replace(traces[issue.trace_id].resolved, emulator=issue.pk in emulated)
            chains[issue.pk] = projects[issue.project_id].chain(crash)
    return chains
