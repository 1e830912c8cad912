"""A crash's log, with each line's time told from the crash."""

from dataclasses import dataclass
from datetime import UTC, datetime

from ingest.crash import LogLine

_TONES = {"fatal": "danger", "error": "danger", "warning": "warning"}
_UNITS = ((86_400, "d"), (3_600, "h"), (60, "min"))


@dataclass(frozen=True)
class LogRow:
    line: LogLine
    #: Such as "-1.5 s"; "" if the line has no time.
    offset: str

    @property
    def tone(self) -> str:
        """The colour of its level's badge. Ordinary levels get no badge."""
        return _TONES.get((self.line.level or "").lower(), "")


def log_rows(log: list[LogLine], crashed_at: datetime) -> list[LogRow]:
    return [LogRow(line, _offset(line.time, crashed_at) if line.time else "") for line in log]


def _offset(time: datetime, crashed_at: datetime) -> str:
    seconds = (time.replace(tzinfo=time.tzinfo or UTC) - crashed_at).total_seconds()
    length, unit = next((each for each in _UNITS if abs(seconds) >= each[0]), (1, "s"))
    return f"{seconds / length:+z.1f} {unit}".replace("-", "\N{MINUS SIGN}").replace("+0.0", "0.0")
