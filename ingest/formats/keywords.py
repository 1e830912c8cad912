"""Searching for many fixed strings in one pass, which is far quicker than a pass for each."""

from collections import Counter
from functools import cache

from ahocorasick_rs import BytesAhoCorasick, MatchKind

#: A search returns all its matches at once, and holds the interpreter's lock. Blocks bound both.
BLOCK = 1 << 18
#: Each block reaches so far into the next, which is more than any keyword is long.
OVERLAP = 256


def has_any(text: str, keywords: tuple[str, ...]) -> bool:
    finder = _finder(keywords)
    for start in range(0, len(text), BLOCK):
        block = text[start : start + BLOCK + OVERLAP].encode(errors="replace")
        if finder.find_matches_as_indexes(block):
            return True
    return False


def count_each(content: bytes, keywords: tuple[str, ...]) -> Counter[str]:
    """Count the keywords in UTF-8. Of two that overlap, only the first counts."""
    finder, counts = _finder(keywords), Counter[str]()
    for start in range(0, len(content), BLOCK):
        block = content[start : start + BLOCK + OVERLAP]
        for number, position, _ in finder.find_matches_as_indexes(block):
            if position < BLOCK:
                counts[keywords[number]] += 1
    return counts


@cache
def _finder(keywords: tuple[str, ...]) -> BytesAhoCorasick:
    # Only the leftmost kinds of search use the processor's vector instructions.
    return BytesAhoCorasick([word.encode() for word in keywords], MatchKind.LeftmostFirst)
