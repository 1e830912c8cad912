"""How much each key may send. Crashes and sessions count apart, so neither crowds the other out."""

import threading
import time
from collections import Counter
from http import HTTPStatus

from django.conf import settings

from crashboard.sentry.discards import Reason
from crashboard.sentry.refusals import RefusalError


class Window:
    """What each key has used in the current minute or hour, in this process."""

    def __init__(self, seconds: int) -> None:
        self._seconds = seconds
        self._number = 0
        self._used = Counter[str]()
        self._lock = threading.Lock()

    def take(self, key: str, amount: int, limit: int) -> bool:
        """Use an amount if it fits. One that does not leaves the room to smaller ones."""
        with self._lock:
            number = int(time.time()) // self._seconds
            if number != self._number:
                self._number, self._used = number, Counter()
            fits = self._used[key] + amount <= limit
            if fits:
                self._used[key] += amount
            return fits

    def give_back(self, key: str, amount: int) -> None:
        with self._lock:
            self._used[key] = max(0, self._used[key] - amount)

    def seconds_left(self) -> int:
        return self._seconds - int(time.time()) % self._seconds


class RateLimit(Window):
    def __init__(self, seconds: int, setting: str, unit: str, reason: Reason) -> None:
        super().__init__(seconds)
        self._setting = setting
        self._unit = unit
        self._reason = reason

    def spend(self, key: str, amount: int) -> None:
        limit = getattr(settings, self._setting)
        if not self.take(key, amount, limit):
            detail = f"This DSN may send {limit:,} {self._unit} ({self._setting})."
            status = HTTPStatus.TOO_MANY_REQUESTS
            raise RefusalError(status, self._reason, detail, self.seconds_left())


CRASHES = RateLimit(
    60, "CRASHBOARD_MAX_DSN_CRASHES_PER_MINUTE", "crashes a minute", Reason.CRASH_RATE
)
SESSIONS = RateLimit(
    60, "CRASHBOARD_MAX_DSN_SESSIONS_PER_MINUTE", "sessions a minute", Reason.SESSION_RATE
)
#: By the hour, so that a storm does not leave a team blind for the rest of the day.
BYTES = RateLimit(
    3600, "CRASHBOARD_MAX_DSN_BYTES_PER_HOUR", "bytes of crashes an hour", Reason.STORED_BYTES
)
