"""The second stage of grouping: whether a new signature is a bug that already has an issue."""

from ingest.grouping.matching.choice import Candidate, Choice, best_match, compare_each, ranked
from ingest.grouping.matching.comparison import compare
from ingest.grouping.matching.grouper import Grouper, Placement
from ingest.grouping.matching.likeness import Basis, Likeness
from ingest.grouping.matching.outline import Outline, OutlineCall, outline_of
from ingest.grouping.matching.terms import MAX_CANDIDATES, MAX_POSTINGS, terms_of

__all__ = [
    "MAX_CANDIDATES",
    "MAX_POSTINGS",
    "Basis",
    "Candidate",
    "Choice",
    "Grouper",
    "Likeness",
    "Outline",
    "OutlineCall",
    "Placement",
    "best_match",
    "compare",
    "compare_each",
    "outline_of",
    "ranked",
    "terms_of",
]
