"""An event's breadcrumbs, as the log of its crash."""

from datetime import UTC, datetime
from itertools import islice

from ingest.crash import LogLine
from ingest.formats.limits import MAX_LOG_LINES, MAX_LOG_TEXT
from ingest.formats.sentry.kinds import listed
from ingest.formats.sentry.values import time_of
from ingest.formats.unwrap.embedded_json import Node

MAX_LABEL = 60
MAX_FIELDS = 12
UNDATED = datetime.min.replace(tzinfo=UTC)


def log_of(event: Node, *, is_brief: bool) -> list[LogLine]:
    """Return the latest breadcrumbs, oldest first."""
    crumbs = listed(event["breadcrumbs"])[-MAX_LOG_LINES:]
    if is_brief:
        return [LogLine("")] * len(crumbs)
    log = [_line(crumb) for crumb in crumbs]
    # Hybrid SDKs append one layer's list to the other's, and Crashpad's two files take turns.
    log.sort(key=lambda line: line.time or UNDATED)
    return log


def _line(crumb: Node) -> LogLine:
    words = [crumb["message"].text or ""]
    for name, field in islice(crumb["data"].fields().items(), MAX_FIELDS):
        value = field.value if isinstance(field.value, int | float) else field.text
        if value is not None:
            words.append(f"{name}={value}")
    category = crumb["category"].text or crumb["type"].text
    level = crumb["level"].text
    return LogLine(
        text=" ".join(words).strip()[:MAX_LOG_TEXT],
        time=time_of(crumb["timestamp"].value),
        level=level and level[:MAX_LABEL],
        category=None if category in (None, "default") else category[:MAX_LABEL],
    )
