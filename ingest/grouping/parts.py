"""The outcome of a walk down a stack: the parts of a signature, and the reason for each frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from ingest.crash import FrameStatus, Language
from ingest.grouping.calls import MACHINERY, Call
from ingest.grouping.rules import Fault


class By(Enum):
    """What of a call goes into the key."""

    NAME = auto()
    LIBRARY = auto()
    PLACE = auto()


@dataclass(slots=True)
class Part:
    call: Call
    by: By

    @property
    def text(self) -> str:
        if self.by is By.PLACE:
            return self.call.place
        return (self.call.name if self.by is By.NAME else self.call.frame.module) or ""

    @property
    def is_machinery(self) -> bool:
        """Such a part only keeps apart stacks that have nothing better, and names no culprit."""
        return self.call.role in MACHINERY


@dataclass(slots=True)
class Walk:
    calls: Sequence[Call]
    fault: Fault | None = None
    parts: list[Part] = field(default_factory=list)
    #: Whether the parts include code particular to this bug.
    is_specific: bool = False
    is_cycle: bool = False
    #: The frames are from the middle of a stack, and the crash is somewhere above them.
    is_fragment: bool = False
    #: The frames show where an error was raised again, and not where it arose.
    is_relayed: bool = False
    #: How many calls on top only handle the crash.
    handlers: int = 0
    #: Why each frame that the walk reached was kept or skipped, by position.
    reasons: dict[int, str] = field(default_factory=dict)

    def keep(self, call: Call, by: By, reason: str) -> None:
        self.parts.append(Part(call, by))
        self.reasons[call.position] = reason

    def skip(self, call: Call, reason: str) -> None:
        if not any(part.call.position == call.position for part in self.parts):
            self.reasons[call.position] = reason

    def count(self, by: By) -> int:
        return sum(part.by is by for part in self.parts)

    def reached(self) -> list[Call]:
        return [call for call in self.calls if call.position in self.reasons]

    def reached_below_handlers(self) -> list[Call]:
        return [call for call in self.calls[self.handlers :] if call.position in self.reasons]

    @property
    def awaits_a_build(self) -> bool:
        """Whether symbols or an R8 mapping could change the parts."""
        for part in self.parts:
            frame = part.call.frame
            if frame.language is Language.JAVA and frame.status is FrameStatus.MISSING_BUILD:
                return True
            if part.by is By.PLACE and not frame.language:
                return True
        return False

    @property
    def is_conclusive(self) -> bool:
        """Whether the frames alone identify one bug."""
        return self.is_specific and not (self.is_fragment or self.is_relayed)
