"""Rank stacks by likeness. Good enough to suggest a merge, never to make one."""

from ingest.crash import Crash
from ingest.grouping.calls import MACHINERY, after_handlers, calls_of
from ingest.grouping.libraries import is_system
from ingest.grouping.rules import Rules
from ingest.grouping.text import messages

#: Below this, two stacks are not worth showing together.
MIN_SIMILARITY = 0.25

MAX_TERMS = 24
#: Addresses match only within one build, so a few leave room for the names below them.
MAX_ADDRESSES = 3
#: Each specific term weighs this much of the one above it.
DECAY = 0.75
#: Marks a term that many unrelated stacks share, such as `memcpy` or a library's name.
VAGUE = "~"
VAGUE_WEIGHT = 0.2


def stack_terms(crash: Crash) -> list[str]:
    """Return what `similarity` compares, top first. The terms can be stored as JSON."""
    calls = calls_of(crash, Rules.default())
    terms: list[str] = []
    addresses = 0
    for call in calls[after_handlers(calls) :]:
        if call.role in MACHINERY or not call.is_located:
            continue
        if call.name:
            terms.append(f"{VAGUE}{call.name}" if call.rule else call.name)
            continue
        terms.append(f"{VAGUE}{call.frame.module}")
        if addresses < MAX_ADDRESSES and not is_system(call.frame):
            terms.append(call.place)
            addresses += 1
    terms = list(dict.fromkeys(terms))[: MAX_TERMS - 1]
    words = messages.key_words(messages.masked(crash.message))
    if words and not crash.sanitizer_error:  # A sanitizer says the same of countless bugs.
        terms.insert(1, words)
    return terms


def similarity(a: list[str], b: list[str]) -> float:
    """Return the share of both stacks' weight that lies in terms they have in common."""
    ours, theirs = _weights(a), _weights(b)
    shared = sum(weight + theirs[term] for term, weight in ours.items() if term in theirs)
    # The floor keeps two stacks of nothing but vague terms from looking identical.
    return min(1.0, shared / max(2.0, sum(ours.values()) + sum(theirs.values())))


def _weights(terms: list[str]) -> dict[str, float]:
    weights = {}
    weight = 1.0
    for term in terms:
        if term.startswith(VAGUE):
            weights[term] = weight * VAGUE_WEIGHT
        else:
            weights[term] = weight
            weight *= DECAY
    return weights
