"""Saying no to an SDK."""

from http import HTTPStatus

from crashboard.sentry.discards import Reason


class RefusalError(Exception):
    """A request, or a part of one, is not taken. The message names the cause."""

    def __init__(self, status: HTTPStatus, reason: Reason, detail: str, retry_after: int = 0):
        super().__init__(detail)
        self.status = status
        self.reason = reason
        #: In seconds.
        self.retry_after = retry_after


def broken(detail: str) -> RefusalError:
    return RefusalError(HTTPStatus.BAD_REQUEST, Reason.BROKEN, detail)


def too_large(detail: str) -> RefusalError:
    return RefusalError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, Reason.TOO_LARGE, detail)
