"""Telling whoever adds a library that its patterns match nothing that the project has stored."""

from difflib import get_close_matches

from crashboard.upstream.models import Library
from ingest.grouping import short_name
from ingest.grouping.rules import read_patterns
from ingest.grouping.text.globs import Globs, longest_piece
from ingest.models import Trace, TraceModule

#: Of the stacks that hold a pattern's text in any case, this many are compared with it.
MAX_STACKS = 50


def warning_for(library: Library) -> str | None:
    """Return None if a stored stack matches the library, or may."""
    stored = TraceModule.objects.filter(trace__project=library.project_id)
    names = sorted(stored.values_list("name", flat=True).distinct())
    patterns = read_patterns(library.modules)
    modules = Globs(patterns)
    if any(name in modules for name in names) or _may_match_a_function(library):
        return None
    warning = f"No stored stack of this project matches {library.name}."
    for pattern in patterns:
        if near := _near_match(pattern, names):
            return f"{warning} Under Modules, did you mean “{near}”?"
    return f"{warning} Patterns must match a whole name, in the same case."


def _may_match_a_function(library: Library) -> bool:
    for pattern in read_patterns(library.symbols):
        piece = longest_piece(pattern.lower())
        traces = Trace.objects.filter(project=library.project_id, search_text__contains=piece)
        candidates = list(traces.only("packed_resolved")[:MAX_STACKS])
        symbols = Globs([pattern])
        if len(candidates) == MAX_STACKS or any(_calls(trace, symbols) for trace in candidates):
            return True
    return False


def _calls(trace: Trace, symbols: Globs) -> bool:
    crash = trace.resolved
    for frame in (*crash.frames, *crash.exception_frames):
        for function in (frame.function, *(call.function for call in frame.inlined)):
            if function and short_name(function) in symbols:
                return True
    return False


def _near_match(pattern: str, names: list[str]) -> str | None:
    sought = pattern.replace("*", "").lower()
    by_lower_case = {name.lower(): name for name in names}
    holding_it = sorted((name for name in by_lower_case if sought in name), key=len)
    near = holding_it or get_close_matches(sought, by_lower_case, n=1, cutoff=0.85)
    return by_lower_case[near[0]] if near else None
