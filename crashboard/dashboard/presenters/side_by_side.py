"""Two stacks as the rows of one table, with the calls that correspond next to each other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum
from itertools import product, zip_longest
from typing import NamedTuple

from crashboard.display.stack_layout import Line
from ingest import grouping
from ingest.crash import Frame, InlinedCall
from ingest.grouping.matching import Basis, Likeness
from ingest.grouping.text.function_names import key_name

#: Of each stack. Only its top is compared, and a stack overflow has hundreds.
MAX_CALLS = 100
#: Splits "acme::rt::bind" into "acme::", "rt::" and "bind".
_AFTER_SCOPE = re.compile(r"(?<=::)|(?<=\.)")


class Relation(StrEnum):
    """How the two calls of a row relate."""

    SAME = "same"
    RENAMED = "renamed"
    TWIN = "twin"
    #: They line up, but one or both have no name to confirm it.
    UNNAMED = "unnamed"
    DIFFERENT = "different"
    ONLY_OLD = "only-old"
    ONLY_NEW = "only-new"


class Piece(NamedTuple):
    """A scope of a name, after which a long one may wrap."""

    text: str
    #: The name beside it lacks this scope.
    is_changed: bool


@dataclass(frozen=True, slots=True)
class Call:
    """A frame's own function, or one that is inlined in it."""

    line: Line
    source: Frame | InlinedCall

    @property
    def is_inlined(self) -> bool:
        return self.source is not self.line.frame or self.line.frame.is_inlined

    @property
    def label(self) -> str:
        function = self.source.function
        if not function:
            return "(anonymous)" if self.line.place is None else f"{self.line.place:#x}"
        return function if self.line.frame.language else grouping.short_name(function)

    @property
    def name(self) -> str:
        """Its name as stacks are compared by, or "" if it has none that can be trusted."""
        frame, function = self.line.frame, self.source.function
        if not function or frame.name_is_doubtful:
            return ""
        return function if frame.language else key_name(function)

    @property
    def identity(self) -> object:
        """Equal for calls that are certainly the same."""
        frame = self.line.frame
        if self.name:
            return self.name
        if self.line.place is None:
            return id(self)
        return frame.module, frame.build_id, self.line.place


@dataclass(frozen=True, slots=True)
class Row:
    old: Call | None
    new: Call | None
    relation: Relation

    @property
    def old_pieces(self) -> list[Piece]:
        return self._pieces(self.old, self.new)

    @property
    def new_pieces(self) -> list[Piece]:
        return self._pieces(self.new, self.old)

    def _pieces(self, call: Call | None, beside: Call | None) -> list[Piece]:
        scopes = _scopes(call)
        kept = _scopes(beside) if self.relation is Relation.RENAMED else scopes
        return [Piece(scope, is_changed=scope not in kept) for scope in scopes]


def lay_out(
    old_frames: Sequence[Frame], new_frames: Sequence[Frame], likeness: Likeness
) -> list[Row]:
    """Keep to the pairs that the comparison found, and align the calls that it left out by name."""
    old, new = _calls(old_frames), _calls(new_frames)
    rows: list[Row] = []
    for new_position, old_position in likeness.pairs:
        options = list(product(_indexes(old, old_position), _indexes(new, new_position)))
        if not options:
            continue
        i, j = max(options, key=lambda option: _shared_ending(old[option[0]], new[option[1]]))
        rows += _by_name(old[:i], new[:j])
        rows.append(Row(old[i], new[j], _relation(old[i], new[j], likeness.basis)))
        old, new = old[i + 1 :], new[j + 1 :]
    return [*rows, *_by_name(old, new)]


def _calls(frames: Sequence[Frame]) -> list[Call]:
    calls = []
    for position, frame in enumerate(frames):
        line = Line(position, frame, decision=None, repeats_reason=False)
        calls += [Call(line, inlined) for inlined in frame.inlined]
        calls.append(Call(line, frame))
    return calls[:MAX_CALLS]


def _indexes(calls: list[Call], position: int) -> list[int]:
    return [index for index, call in enumerate(calls) if call.line.position == position]


def _scopes(call: Call | None) -> list[str]:
    return _AFTER_SCOPE.split(call.label) if call else []


def _shared_ending(old: Call, new: Call) -> int:
    """Count the scopes that both names end with. It picks a pair among a frame's inlined calls."""
    shared = 0
    for ours, theirs in zip(reversed(_scopes(old)), reversed(_scopes(new)), strict=False):
        if ours != theirs:
            break
        shared += 1
    return shared


def _relation(old: Call, new: Call, basis: Basis) -> Relation:
    if old.identity == new.identity:
        return Relation.SAME
    if old.name and new.name:
        return Relation.RENAMED if basis is Basis.RENAMED else Relation.DIFFERENT
    return Relation.TWIN if _have_same_code(old, new) else Relation.UNNAMED


def _relation_if_unpaired(old: Call, new: Call) -> Relation:
    """Without a name, calls differ only if their libraries or their code say so."""
    ours, theirs = old.line.frame, new.line.frame
    if old.identity == new.identity:
        return Relation.SAME
    if (old.name and new.name) or ours.module != theirs.module:
        return Relation.DIFFERENT
    if _have_same_code(old, new):
        return Relation.TWIN
    is_one_build = ours.build_id and ours.build_id == theirs.build_id
    can_tell = is_one_build or (ours.code_key and theirs.code_key)
    return Relation.DIFFERENT if can_tell else Relation.UNNAMED


def _have_same_code(old: Call, new: Call) -> bool:
    ours, theirs = old.line.frame.code_key, new.line.frame.code_key
    return bool(ours and theirs and ours.digest == theirs.digest)


def _by_name(old: list[Call], new: list[Call]) -> Iterator[Row]:
    identities = [call.identity for call in old], [call.identity for call in new]
    for _, i, i_end, j, j_end in SequenceMatcher(None, *identities).get_opcodes():
        for ours, theirs in zip_longest(old[i:i_end], new[j:j_end]):
            if not theirs:
                yield Row(ours, None, Relation.ONLY_OLD)
            elif not ours:
                yield Row(None, theirs, Relation.ONLY_NEW)
            else:
                yield Row(ours, theirs, _relation_if_unpaired(ours, theirs))
