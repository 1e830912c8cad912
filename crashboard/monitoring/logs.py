"""Log lines that hold no secret and no crash text, and that an outage does not flood."""

import copy
import logging
import traceback
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.template import TemplateDoesNotExist

from symbols.base.outages import is_outage

#: These mention only code and settings. Any other error may quote the value that caused it.
_HARMLESS = (AttributeError, ImportError, ImproperlyConfigured, NameError, TemplateDoesNotExist)
_BROKER_PACKAGES = {"amqp", "kombu", "redis"}
REPEAT_SECONDS = 60


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        if settings.DEBUG:
            return super().format(record)
        record = copy.copy(record)
        if isinstance(record.args, tuple):
            record.args = tuple(_argument(record, value) for value in record.args)
        error = record.exc_info[1] if record.exc_info else None
        record.exc_info = record.exc_text = None
        line = super().format(record)
        if not error:
            return line
        if _is_outage(error):
            return f"{line}: {_first_line(error)}"
        return f"{line}\n{''.join(_traceback(error, set()))}".rstrip()


class RepeatFilter(logging.Filter):
    """Let each message through once a minute."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: set[tuple[str, type | None]] = set()
        self.since = 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        if record.created - self.since > REPEAT_SECONDS:
            self.seen, self.since = set(), record.created
        key = (f"{record.msg} {record.args}", record.exc_info[0] if record.exc_info else None)
        is_new = key not in self.seen
        self.seen.add(key)
        return is_new


def _argument(record: logging.LogRecord, value: Any) -> Any:
    if isinstance(value, BaseException):
        return _first_line(value) if _is_outage(value) else _described(value)
    if hasattr(record, "request") and isinstance(value, str) and value.startswith("/"):
        # The links in mail carry their secret in the path.
        match = getattr(record.request, "resolver_match", None)
        return f"/{match.route}" if match else "(no route)"
    return value


def _traceback(error: BaseException, seen: set[int]) -> Iterator[str]:
    seen.add(id(error))
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    if cause and id(cause) not in seen:
        yield from _traceback(cause, seen)
        yield "That led to:\n"
    yield "Traceback (most recent call last):\n"
    yield from traceback.format_tb(error.__traceback__)
    yield f"{_described(error)}\n"


def _described(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, (*_HARMLESS, OSError)) or _package(error) == "billiard":
        return f"{name}: {getattr(error, 'strerror', None) or _first_line(error)}"
    return f"{name} (its message may hold a user's data, and is left out)"


def _is_outage(error: BaseException) -> bool:
    if _package(error) in _BROKER_PACKAGES:
        return True
    return is_outage(error)


def _package(error: BaseException) -> str:
    return type(error).__module__.partition(".")[0]


def _first_line(error: BaseException) -> str:
    """PostgreSQL adds the statement and its values on further lines."""
    return str(error).partition("\n")[0]
