"""Giving crashes the app version that their builds show. `shipments` has the rules."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from ingest.facts import Facts
from ingest.models import Crash, Project, TraceModule
from ingest.releases.shipments import Library, Shipment, inherited_versions, versions_instead_of
from ingest.versions import release_of, spellings_of
from symbols.base.batches import chunked
from symbols.builds.versions import versions_for
from symbols.lookup.build_names import lookup_key

_SHIPMENT = ("build__short_id", "build__arch", "version", "release", "since")


class _Module(NamedTuple):
    short_id: str
    name_key: str
    is_crashing: bool


def with_app_versions(project: Project, pairs: list[tuple[Crash, Facts]]) -> list[Facts]:
    """Return each crash's facts with the version or the candidates that are due to it.

    A crash need not be saved yet, but its trace must be. Call this inside `Project.locked`.
    """
    shipped = _Shipped(project, [crash for crash, _ in pairs if crash.follows_builds])
    due = []
    for crash, facts in pairs:
        if crash.follows_builds:
            facts = _with_versions(facts, _versions(crash, shipped.in_stack(crash, facts.arch)))
        due.append(facts)
    return due


def _versions(crash: Crash, libraries: list[Library]) -> list[str]:
    sent = crash.sent_app_version
    if not sent:
        return inherited_versions(libraries, crash.occurred_at, crash.received_at)
    instead = versions_instead_of(sent, libraries, crash.occurred_at, crash.received_at)
    return [sent] if instead is None else instead


def _with_versions(facts: Facts, versions: list[str]) -> Facts:
    app_version = versions[0] if len(versions) == 1 else ""
    candidates = () if app_version else tuple(map(release_of, versions))
    if (app_version, candidates) == (facts.app_version, facts.candidates):
        return facts  # as nearly always, and `replace` is slow
    return replace(facts, app_version=app_version, candidates=candidates)


class _Shipped:
    """What is known of the builds in some crashes' stacks, read in three queries."""

    def __init__(self, project: Project, crashes: list[Crash]) -> None:
        self._versions = versions_for(project.pk)
        self._modules = _app_modules({crash.trace_id for crash in crashes})
        modules = {module for own in self._modules.values() for module in own}
        self._by_id = self._read("build__short_id", {module.short_id for module in modules})

        releases = set()
        for sent in {crash.sent_app_version for crash in crashes} - {""}:
            releases.update(spellings_of(release_of(sent)))
        releases.update(each.release for own in self._by_id.values() for each in own)
        names = {module.name_key for module in modules} if releases else set()
        self._by_name = self._read("build__names__key", names, release__in=releases)

    def in_stack(self, crash: Crash, arch: str) -> list[Library]:
        libraries = []
        for module in self._modules.get(crash.trace_id, []):
            own = self._by_id.get(module.short_id, [])
            its_arch = own[0].arch if own else arch
            others = [
                other
                for other in self._by_name.get(module.name_key, [])
                if other.arch == its_arch and other.short_id != module.short_id
            ]
            libraries.append(Library(own, others, module.is_crashing))
        return libraries

    def _read(self, field: str, keys: set[str], **filters: object) -> Mapping[str, list[Shipment]]:
        found = defaultdict(list)
        for chunk in chunked(keys):
            rows = self._versions.filter(**{f"{field}__in": chunk}, **filters)
            for key, *values in rows.values_list(field, *_SHIPMENT):
                found[key].append(Shipment(*values))
        return found


def _app_modules(trace_ids: Collection[int]) -> Mapping[int, list[_Module]]:
    """Leave out the OS's libraries: one may be uploaded with an app, but does not ship in it."""
    with_ids = TraceModule.objects.filter(is_system=False).exclude(build_id="")
    modules = defaultdict(list)
    for chunk in chunked(trace_ids):
        rows = with_ids.filter(trace__in=chunk).values_list(
            "trace", "key", "name", "trace__library"
        )
        for trace_id, short_id, name, crashing in rows:
            name_key = lookup_key(name, None) or ""
            modules[trace_id].append(_Module(short_id, name_key, name == crashing))
    return modules
