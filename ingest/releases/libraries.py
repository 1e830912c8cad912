"""The libraries that releases ship, as far as their builds were uploaded."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q

from ingest import grouping
from ingest.crash import Frame
from ingest.models import Issue, Project, TraceModule
from ingest.versions import release_of
from symbols.binaries import mapping_table
from symbols.builds.versions import versions_for
from symbols.models import Build

#: The short ids of a library's builds, by architecture.
Builds = dict[str, set[str]]


class LibraryChanges(NamedTuple):
    """Sorted names. All four are empty unless builds of both releases are known."""

    changed: list[str]
    unchanged: list[str]
    #: Uploaded with one release only, which need not mean that the other lacks it.
    added: list[str]
    removed: list[str]

    @property
    def is_known(self) -> bool:
        return any(self)


def compare(project: Project, version: str, against: str) -> LibraryChanges:
    """Tell which libraries changed between two releases, and which did not."""
    new, old = _libraries_of(project, version), _libraries_of(project, against)
    for name in _of_other_apps(project, {*new, *old}):
        new.pop(name, None)
        old.pop(name, None)
    changes = LibraryChanges([], [], [], [])
    if not (new and old):
        return changes
    for name in sorted({*new, *old}):
        if name not in old:
            changes.added.append(name)
        elif name not in new:
            changes.removed.append(name)
        elif _is_changed(new[name], old[name]):
            changes.changed.append(name)
        elif _is_unchanged(new[name], old[name]):
            changes.unchanged.append(name)
    return changes


def crashing_library_in(issue: Issue, version: str) -> str | None:
    """Name the library that an issue crashed in, if that version ships a build that crashed."""
    # As `Shipment.is_in` has it.
    names = {version, release_of(version)}
    shipped = versions_for(issue.project_id).filter(Q(version__in=names) | Q(release=version))
    crashing = TraceModule.objects.filter(
        trace__signature__issue=issue,
        name=F("trace__library"),
        is_system=False,
        key__in=shipped.values("build__short_id"),
    )
    return crashing.order_by("name").values_list("name", flat=True).first()


def _is_changed(new: Builds, old: Builds) -> bool:
    """Only an architecture that was uploaded for both releases is evidence."""
    return any(new[arch].isdisjoint(old[arch]) for arch in new.keys() & old.keys())


def _is_unchanged(new: Builds, old: Builds) -> bool:
    shared = new.keys() & old.keys()
    return bool(shared) and all(new[arch] == old[arch] for arch in shared)


def _libraries_of(project: Project, version: str) -> dict[str, Builds]:
    shipped = versions_for(project.pk).filter(release=release_of(version))
    rows = shipped.exclude(build__arch=mapping_table.ARCH)
    libraries: dict[str, Builds] = defaultdict(dict)
    for name, arch, short_id in rows.values_list("build__name", "build__arch", "build__short_id"):
        if not grouping.is_system(Frame(module=name)):
            libraries[name].setdefault(arch, set()).add(short_id)
    return dict(libraries)


def _of_other_apps(project: Project, names: set[str]) -> set[str]:
    """Two apps may use one version number. A library that has crashed only elsewhere is theirs."""
    if not names or not Project.objects.exclude(pk=project.pk).exists():
        return set()
    builds = Build.objects.filter(name__in=names).values_list("name", flat=True)
    in_stacks = TraceModule.objects.filter(key=OuterRef("short_id"))
    anywhere = set(builds.filter(Exists(in_stacks)))
    here = set(builds.filter(Exists(in_stacks.filter(trace__project=project))))
    uploaded_for_it = set(builds.filter(versions__project_id=project.pk))
    return anywhere - here - uploaded_for_it
