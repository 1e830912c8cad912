"""Whether two crashes happened in one place. Callers in common never show that by themselves."""

from enum import Enum

from ingest.grouping.libraries import is_gpu_driver
from ingest.grouping.matching.fits import ONE_UNNAMED, SAME, StackPair, spacing
from ingest.grouping.matching.guards import are_one_check, sites_differ
from ingest.grouping.matching.outline import Outline, OutlineCall
from ingest.grouping.rules import Fault

#: An unnamed function may be a library's own `memcpy`, so its caller must agree too.
UNNAMED_DEPTH = 2
#: This many calls at equal distances are one piece of code, wherever a build has put it.
MOVED_CALLS = 3
#: An excerpt may begin this many calls below the other stack's site.
MAX_CUT_CALLS = 2
MIN_EXCERPT_CALLS = 2
SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".m", ".mm", ".rs", ".swift")


class Evidence(Enum):
    """Each has the score that the stacks must then reach, and how a page words it."""

    CHECK = 0.0, "The same check failed in both, in the same file and on the same line."
    FUNCTION = 0.35, "Both crashed in the same function."
    HIDDEN_CALL = 0.35, "Both crashed in one function, but only one shows a call inlined there."
    DRIVER = 0.3, "Both crashed inside a GPU driver that the same function called."
    MOVED = 0.5, "Both crashed in unnamed code whose calls lie exactly as far apart in each build."
    EXTRA_CALL = 0.55, "One has one more call on top, which the other's build may have inlined."
    BAD_OPCODE = 0.0, "Both met an instruction that the CPU lacks, one of them a call deeper."
    EXCERPT = 0.55, "One lacks its top, and goes on as the other does."
    GUESS = 0.55, "Names are missing on top, but the stacks pass through the same code."

    def __init__(self, min_score: float, sentence: str) -> None:
        self.min_score, self.sentence = min_score, sentence


def evidence_of(stacks: StackPair) -> Evidence | None:
    new, old = stacks.new, stacks.old
    if are_one_check(new, old) and _check_decides(new, old):
        return Evidence.CHECK
    i, j = new.site, old.site
    if i is None or j is None:
        return None
    if new.is_exact or old.is_exact:
        return Evidence.FUNCTION if _are_signed_alike(stacks) else None
    if new.is_fragment or old.is_fragment:
        return Evidence.EXCERPT if _is_excerpt(stacks, i, j) else None
    if stacks.fit(i, j) == SAME:
        return _in_one_function(stacks, i, j)
    if new.calls[i].name and old.calls[j].name:
        return _inlining(stacks, i, j)
    if _is_moved(stacks, i, j) and _callees_agree(new.calls[:i], old.calls[:j]):
        return Evidence.MOVED
    return Evidence.GUESS if _may_guess(stacks, i, j) else None


def _check_decides(new: Outline, old: Outline) -> bool:
    """A check in a header, an accessor or the system fails for the bugs of any caller."""
    if new.is_exact or old.is_exact or not new.check_file.endswith(SOURCE_SUFFIXES):
        return False
    if sites_differ(new, old):
        return False
    tops = (outline.calls[: (outline.site or 0) + 1] for outline in (new, old))
    return not any(call.is_system for top in tops for call in top)


def _are_signed_alike(stacks: StackPair) -> bool:
    ours = [i for i, call in enumerate(stacks.new.calls) if call.is_signed]
    theirs = [j for j, call in enumerate(stacks.old.calls) if call.is_signed]
    if len(ours) != len(theirs) or bool(stacks.new.message) != bool(stacks.old.message):
        return False
    return all(stacks.fit(i, j) == SAME for i, j in zip(ours, theirs, strict=True))


def _specific_from(outline: Outline, start: int) -> list[int]:
    calls = outline.calls
    return [index for index in range(start, len(calls)) if not calls[index].is_general]


def _deciding_calls(stacks: StackPair, i: int, j: int) -> list[tuple[int, int]]:
    """Pair the calls from the sites down, for as long as a difference would mean another bug."""
    new, old = stacks.new, stacks.old
    ours, theirs = _specific_from(new, i), _specific_from(old, j)
    depth = max(
        sum(new.calls[index].is_signed for index in ours),
        sum(old.calls[index].is_signed for index in theirs),
    )
    # The top calls of an abort may all be a library's own way to `abort`.
    if not (new.is_weak or Fault.ABORT in (new.fault, old.fault)):
        depth = min(depth, UNNAMED_DEPTH)
    return list(zip(ours, theirs, strict=False))[:depth]


def _in_one_function(stacks: StackPair, i: int, j: int) -> Evidence | None:
    if not _callers_agree(stacks, i, j):
        return None
    if _are_one_operation(stacks, i, j):
        return Evidence.FUNCTION
    return Evidence.DRIVER if _are_one_graphics_call(stacks, i, j) else None


def _callers_agree(stacks: StackPair, i: int, j: int) -> bool:
    least = ONE_UNNAMED if stacks.are_desktop else SAME
    return all(stacks.fit(*pair) >= least for pair in _deciding_calls(stacks, i, j)[1:])


def _are_one_operation(stacks: StackPair, i: int, j: int) -> bool:
    """Whether one function failed at the same thing in both, whatever it called to do it."""
    new, old = stacks.new, stacks.old
    ours, theirs = new.calls[:i], old.calls[:j]
    if _drivers_differ(ours, theirs):
        return False
    if stacks.are_one_statement(i, j):
        return True
    # A system's function raises many errors, which only their places or messages tell apart.
    is_in_doubt = new.calls[i].is_system or stacks.are_other_statements(i, j)
    if is_in_doubt and one_says_less(new, old):
        return False
    if _entry(ours) == _entry(theirs) or stacks.are_desktop:
        return True
    return _callees_agree(ours, theirs) and not stacks.are_other_statements(i, j)


def _are_one_graphics_call(stacks: StackPair, i: int, j: int) -> bool:
    """A bad buffer that the app hands over faults in whichever driver the phone has."""
    new, old = stacks.new, stacks.old
    if new.calls[i].is_system or one_says_less(new, old) or stacks.are_other_statements(i, j):
        return False
    ours, theirs = new.calls[:i], old.calls[:j]
    return _are_in_gpu_driver(ours) and _are_in_gpu_driver(theirs) and _entries_agree(ours, theirs)


def _are_in_gpu_driver(callees: tuple[OutlineCall, ...]) -> bool:
    return any(call.is_system and is_gpu_driver(call.library) for call in callees)


def one_says_less(new: Outline, old: Outline) -> bool:
    """Whether just one has a message, or the names that tell the allocator's abort from others."""
    is_unclear_abort = {new.fault, old.fault} == {Fault.HEAP, Fault.ABORT}
    return bool(new.message) != bool(old.message) or is_unclear_abort


def _entry(callees: tuple[OutlineCall, ...]) -> str | None:
    """Return the name of the general-purpose function that the site called."""
    return callees[-1].name if callees else None


def _callees_agree(ours: tuple[OutlineCall, ...], theirs: tuple[OutlineCall, ...]) -> bool:
    return not _drivers_differ(ours, theirs) and _entries_agree(ours, theirs)


def _entries_agree(ours: tuple[OutlineCall, ...], theirs: tuple[OutlineCall, ...]) -> bool:
    """`objc_retain` and `objc_msgSend` meet one dead object. `memcpy` and `strlen` differ."""
    entries = _entry(ours), _entry(theirs)
    return None in entries or len({name.partition("_")[0] for name in entries if name}) == 1


def _drivers_differ(ours: tuple[OutlineCall, ...], theirs: tuple[OutlineCall, ...]) -> bool:
    """A fault deep in a driver or in a system's unnamed code may be that library's own."""
    libraries = [
        {call.library for call in callees if call.is_signed and not call.name}
        for callees in (ours, theirs)
    ]
    for unnamed, callees in zip(libraries, (theirs, ours), strict=True):
        if not unnamed <= {call.library for call in callees}:
            return True
    return False


def _inlining(stacks: StackPair, i: int, j: int) -> Evidence | None:
    """Look for one stack's site directly below the other's."""
    new, old = stacks.new, stacks.old
    if not _callees_agree(new.calls[:i], old.calls[:j]) or one_says_less(new, old):
        return None
    below = [(ours, j) for ours in _may_hold(new, i)]
    below += [(i, theirs) for theirs in _may_hold(old, j)]
    # A tool that prints no inlined calls gives their file and line to the function around them.
    is_one_line = _is_one_line(new.calls[i], old.calls[j])
    for ours, theirs in below:
        if stacks.fit(ours, theirs) != SAME:
            continue
        if stacks.are_other_statements(ours, theirs) and not is_one_line:
            continue
        if _is_one_frame(new, i, ours) and _is_one_frame(old, j, theirs):
            return Evidence.HIDDEN_CALL
        return Evidence.BAD_OPCODE if new.signal == old.signal == "SIGILL" else Evidence.EXTRA_CALL
    return None


def _is_one_line(ours: OutlineCall, theirs: OutlineCall) -> bool:
    return bool(ours.file and ours.line) and (ours.file, ours.line) == (theirs.file, theirs.line)


def _may_hold(outline: Outline, site: int) -> list[int]:
    """Return the calls that the site is inlined into, and the caller that it might be in."""
    callers: list[int] = []
    for index in range(site + 1, len(outline.calls)):
        if callers and not _is_one_frame(outline, site, index):
            break
        if not outline.calls[index].is_general:
            callers.append(index)
    return callers


def _is_one_frame(outline: Outline, first: int, second: int) -> bool:
    return outline.calls[first].position == outline.calls[second].position


def _is_excerpt(stacks: StackPair, i: int, j: int) -> bool:
    """Whether the excerpt's first calls follow each other near the top of the other stack."""
    ours, theirs = _specific_from(stacks.new, i), _specific_from(stacks.old, j)
    for cut in range(MAX_CUT_CALLS + 1):
        if stacks.old.is_fragment and _run_agrees(stacks, ours[cut:], theirs):
            return True
        if stacks.new.is_fragment and _run_agrees(stacks, ours, theirs[cut:]):
            return True
    return False


def _run_agrees(stacks: StackPair, ours: list[int], theirs: list[int]) -> bool:
    run = list(zip(ours, theirs, strict=False))[: MIN_EXCERPT_CALLS + 1]
    if len(run) < MIN_EXCERPT_CALLS or stacks.are_other_statements(*run[0]):
        return False
    return all(stacks.fit(i, j) == SAME for i, j in run)


def _is_moved(stacks: StackPair, i: int, j: int) -> bool:
    new, old = stacks.new.calls, stacks.old.calls
    deepest = _deciding_calls(stacks, i, j)[-1][0]
    for step in range(max(MOVED_CALLS - 1, deepest - i)):
        if i + step >= len(new) or j + step >= len(old) or not stacks.fit(i + step, j + step):
            return False
        distance = spacing(new, i + step)
        if not distance or distance != spacing(old, j + step):
            return False
    return True


def _may_guess(stacks: StackPair, i: int, j: int) -> bool:
    """A distribution builds one source many times, and no symbols will come to say more."""
    is_one_library = stacks.new.calls[i].library == stacks.old.calls[j].library
    return stacks.are_desktop and not (is_one_library and stacks.is_one_build(i, j))
