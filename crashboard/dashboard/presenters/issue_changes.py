"""The groups of issues on a release's page, each with its explanation and its search."""

from dataclasses import dataclass

from crashboard.releases.comparison import Comparison, Group
from crashboard.search import terms
from crashboard.search.terms import Term


@dataclass(frozen=True)
class Section:
    name: str
    #: A class of badges.
    tone: str
    explanation: str
    group: Group
    #: A search that finds the group's issues, and maybe others.
    query: str = ""

    @property
    def left_out(self) -> int:
        return self.group.total - len(self.group.changes)


def sections(comparison: Comparison, version: str, against: str | None) -> list[Section]:
    first_here = str(Term("first_release", version))
    back_here = terms.join([Term("release", version), Term("is", "regressed")])
    found = [
        Section("New", "danger", "First seen in this release", comparison.new, first_here),
        Section("Regressed", "danger", "Resolved, and back in it", comparison.regressed, back_here),
    ]
    if against is None:
        return found
    more, less = "More crashes for each session", "Fewer crashes for each session"
    if comparison.by_share:
        more, less = "A larger share of its crashes", "A smaller share of its crashes"
    only_there = terms.join([Term("release", against), Term("release", version, negated=True)])
    return [
        *found,
        Section("Worse", "warning", more, comparison.worse),
        Section("Better", "success", less, comparison.better),
        Section("Gone", "success", "Expected, but not seen", comparison.gone, only_there),
    ]
