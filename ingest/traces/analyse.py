"""Resolving and signing a stack, and what a trace keeps of the result."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ingest import grouping
from ingest.crash import Crash, FrameStatus, HintKind, Language
from ingest.grouping.matching import Outline, outline_of
from ingest.issues.matches.second_stage import SecondStage
from ingest.models import Project, Trace, TraceModule, packing
from ingest.resolution import resolve
from symbols.binaries import mapping_table
from symbols.builds.catalog import StoredCatalog
from symbols.lookup.build_names import lookup_key

MAX_SEARCH_TEXT = 20_000
MAX_SEARCH_HINT = 300


@dataclass
class Analysis:
    stack: grouping.SignedStack
    #: The values of a `Trace`'s derived columns.
    columns: dict[str, Any]
    modules: list[TraceModule]
    #: The `Project.rules_fingerprint` that it was signed with.
    signed_with: str
    site: grouping.Site
    #: Has compared it with the stored stacks already, if its signature looked new.
    second_stage: SecondStage | None = None

    @property
    def signature(self) -> grouping.ComputedSignature:
        return self.stack.signature

    @cached_property
    def outline(self) -> Outline:
        """Only the first trace of a signature needs one."""
        return outline_of(self.stack)


def analyse(
    crash: Crash, project: Project, catalog: StoredCatalog, chosen: Mapping[str, str] | None = None
) -> Analysis:
    resolved = resolve(crash, catalog, chosen=chosen or {})
    stack = grouping.sign_stack(resolved, project.rules)
    signature = stack.signature
    search_text = "\n".join(dict.fromkeys(_searchable_words(resolved))).lower()
    columns = {
        "library": (signature.library or "")[:255],
        "signal": (crash.signal or resolved.exception or "")[:64],
        "kind": crash.kind.value,
        "summary": signature.summary,
        "search_text": search_text[:MAX_SEARCH_TEXT],
        "packed_decisions": [[d.frame, d.kept, d.reason] for d in signature.decisions],
        "packed_resolved": packing.pack(resolved),
    }
    modules = _modules(resolved, catalog)
    return Analysis(stack, columns, modules, project.rules_fingerprint, grouping.site_of(stack))


def save_modules(analysed: Iterable[tuple[Trace, Analysis]]) -> None:
    modules = []
    for trace, analysis in analysed:
        for module in analysis.modules:
            module.trace_id = trace.pk
            modules.append(module)
    TraceModule.objects.bulk_create(modules)


def _modules(resolved: Crash, catalog: StoredCatalog) -> list[TraceModule]:
    modules: dict[str, TraceModule] = {}
    for frame in (*resolved.frames, *resolved.exception_frames, *resolved.racing_frames):
        key = lookup_key(frame.module, frame.build_id)
        is_java = frame.language is Language.JAVA
        if not key or (is_java and not frame.build_id):
            continue
        known_as = frame.build_id or key
        if known_as not in modules:
            modules[known_as] = TraceModule(
                name=mapping_table.NAME if is_java else (frame.module or "")[:255],
                build_id=(frame.build_id or "")[:128],
                is_system=not is_java and grouping.is_system(frame),
                is_missing=False,
                key=key[:300],
                revision=catalog.revision(key),
            )
        if frame.status is FrameStatus.MISSING_BUILD or frame.needs_debug_file:
            modules[known_as].is_missing = True
            modules[known_as].is_stripped = frame.needs_debug_file
    return list(modules.values())


def _searchable_words(crash: Crash) -> Iterator[str]:
    yield from filter(None, [(crash.message or "")[:2000], *crash.causes])
    yield from filter(None, [crash.exception, crash.code])
    for frame in (*crash.frames, *crash.exception_frames, *crash.racing_frames):
        yield from filter(None, [frame.module, frame.file])
        for function in filter(None, [frame.function, *(call.function for call in frame.inlined)]):
            yield grouping.short_name(function)
    # Last, since the text is cut short.
    for frame in (*crash.frames, *crash.exception_frames):
        for kind, text in frame.hints:
            yield grouping.short_name(text) if kind is HintKind.FUNCTION else text[:MAX_SEARCH_HINT]
