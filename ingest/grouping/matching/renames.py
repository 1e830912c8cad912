"""Follow a bug across a rename, by giving the old stack the names that the new one has."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from ingest.grouping.matching.likeness import Basis, Likeness
from ingest.grouping.matching.namesakes import Verdict, are_namesakes, judge
from ingest.grouping.matching.outline import Outline, OutlineCall
from ingest.grouping.text.messages import key_words
from ingest.grouping.text.scopes import parts_of, unqualified
from symbols.lookup.match import Catalog

#: Deeper calls weigh too little to be worth a search of the builds.
MAX_DEPTH = 8
#: In the index, against 1 for the top call's whole name.
TERM_WEIGHT = 0.7

#: A call of the new stack, and its namesake in the old one.
Namesakes = tuple[OutlineCall, OutlineCall]
Compare = Callable[[Outline, Outline], Likeness]


def lasting_terms(outline: Outline) -> dict[str, float]:
    """Return index terms for what a rename leaves of the top call's name, with their weights."""
    top = next((call for call in outline.calls if not call.is_general), None)
    if not (top and top.name):
        return {}
    parts = parts_of(top.name)
    # The first outlasts a class's name too, and the second is rarer.
    return {f"*::{parts[-1]}": TERM_WEIGHT, f"*::{'::'.join(parts[-2:])}": TERM_WEIGHT}


def compare_renamed(
    new: Outline, old: Outline, compare: Compare, catalog: Catalog | None
) -> Likeness | None:
    """Return the case for a rename, if the stacks would be joined but for their names."""
    namesakes = _namesakes(new, old)
    if not namesakes or not _compare_as_renamed(new, old, namesakes, compare).may_join:
        return None
    verdicts = {pair: judge(*pair, catalog) for pair in namesakes}

    proven = [pair for pair in namesakes if verdicts[pair] is Verdict.RENAMED]
    if proven and (likeness := _compare_as_renamed(new, old, proven, compare)).may_join:
        return replace(likeness, reason=_reason_to_join(*_most_telling(proven)))

    possible = [pair for pair in namesakes if verdicts[pair] is not Verdict.DIFFERENT]
    if possible and (likeness := _compare_as_renamed(new, old, possible, compare)).may_join:
        reason = _reason_to_suggest(*_most_telling(possible))
        return replace(likeness, reason=reason, may_join=False, is_strong=False)
    return None


def _namesakes(new: Outline, old: Outline) -> list[Namesakes]:
    """Pair, top first, the calls whose names only one of the stacks has."""
    shared = new.names & old.names
    unpaired = defaultdict(list)
    for call in old.calls[:MAX_DEPTH]:
        if call.name and call.name not in shared:
            unpaired[unqualified(call.name)].append(call)
    pairs = []
    for ours in new.calls[:MAX_DEPTH]:
        if not ours.name or ours.name in shared:
            continue
        alike = unpaired[unqualified(ours.name)]
        for theirs in alike:
            if are_namesakes(ours, theirs):
                alike.remove(theirs)
                pairs.append((ours, theirs))
                break
    return pairs


def _compare_as_renamed(
    new: Outline, old: Outline, namesakes: list[Namesakes], compare: Compare
) -> Likeness:
    new_names = {theirs.name: ours.name for ours, theirs in namesakes}
    calls = tuple(call._replace(name=new_names.get(call.name, call.name)) for call in old.calls)
    # An assertion prints its function, and an uncaught exception its type.
    changed = _changed_words(namesakes)
    new = replace(new, message=_without(changed, new.message))
    old = replace(old, message=_without(changed, old.message), calls=calls)
    return replace(compare(new, old), basis=Basis.RENAMED)


def _changed_words(namesakes: list[Namesakes]) -> set[str]:
    """Return the words that only one of two names has, as a message would spell them."""
    changed: set[str] = set()
    for pair in namesakes:
        ours, theirs = (set(key_words(call.name or "").split()) for call in pair)
        changed |= ours ^ theirs
    return changed


def _without(words: set[str], message: str) -> str:
    return " ".join(word for word in message.split() if word not in words)


def _most_telling(namesakes: list[Namesakes]) -> Namesakes:
    """Prefer the crash's own function to an error helper or an accessor above it."""
    return next((pair for pair in namesakes if not pair[0].is_general), namesakes[0])


def _reason_to_join(new: OutlineCall, old: OutlineCall) -> str:
    place = f" in {new.file}" if new.file and old.file else ""
    return (
        f"{old.name} and {new.name} are one function{place}, renamed between two builds."
        " One name is gone where the other appears, and the stacks otherwise align."
    )


def _reason_to_suggest(new: OutlineCall, old: OutlineCall) -> str:
    return (
        f"The stacks align if {old.name} was renamed {new.name}."
        " No stored build shows whether the old name is gone."
    )
