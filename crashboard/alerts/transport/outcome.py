"""What came of one try to send a message."""

from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto


class Result(Enum):
    SENT = auto()
    #: The receiver is down, busy or wrongly set up. The same message may get through later.
    NOT_NOW = auto()
    #: The receiver will never take this message.
    REFUSED = auto()
    #: The receiver will never take any message.
    GONE = auto()


@dataclass(frozen=True, slots=True)
class Outcome:
    result: Result
    #: It is shown and logged, so it holds no part of a URL, and nothing that could echo one.
    detail: str = ""
    retry_after: timedelta = timedelta()
