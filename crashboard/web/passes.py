"""How a view gives its thread back while it waits.

Under `crashboard.gateway` a view may run in several passes. A pass ends early with a `Pause`; the
gateway waits for what is missing, and then runs the request again from its start. So a view does
its checks before it reads the body, and whatever must not be repeated through `once`.

Under any other WSGI server there is one pass, and nothing here interrupts it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.http import HttpRequest

from crashboard.web.body_limits import ANONYMOUS, BodyLimit
from symbols.base.jobs import Job
from symbols.base.units import MB

T = TypeVar("T")

#: The key of a request's `Progress` in its WSGI environment.
PROGRESS = "crashboard.progress"
#: The key of the first bytes of a body that is not whole yet, or of None before they are asked for.
START = "crashboard.start"
#: Enough for the first block of any compression.
START_BYTES = 256 * 1024
LARGE_BODY_BYTES = MB


@dataclass
class Progress:
    """What a request keeps from one pass to the next."""

    body_limit: BodyLimit = ANONYMOUS
    is_large: bool = False
    is_aside: bool = False
    has_waited: bool = False
    #: What each action of `once` returned.
    results: dict[Callable[..., Any], Any] = field(default_factory=dict)


class Pause(BaseException):
    """Ends a pass. It is no `Exception`, which Django would turn into an error response."""


class NeedsBody(Pause):
    """The request has passed its checks, and the body has not arrived yet."""


class NeedsStart(Pause):
    """The request's checks depend on the first bytes of its body."""


class NeedsLargeLane(Pause):
    """The request is about to do heavy work in a thread that is kept for small ones."""


class NeedsSideLane(Pause):
    """The request is about to do heavy work, which must take no thread from uploads."""


class NeedsJob(Pause):
    """The answer depends on a job that a worker has yet to finish."""

    def __init__(self, job: Job, seconds: float) -> None:
        self.job = job
        self.seconds = seconds


def progress_of(request: HttpRequest) -> Progress | None:
    progress: Progress | None = request.META.get(PROGRESS)
    return progress


def once(request: HttpRequest, action: Callable[..., T], *arguments: Any) -> T:
    """Call `action(request, *arguments)`, or return what it gave in an earlier pass."""
    progress = progress_of(request)
    results: dict[Callable[..., Any], T] = progress.results if progress else {}
    if action not in results:
        results[action] = action(request, *arguments)
    return results[action]


def limit_body(request: HttpRequest, limit: BodyLimit) -> None:
    """Say how much the gateway may receive, should the body be read."""
    if progress := progress_of(request):
        progress.body_limit = limit


def start_of_body(request: HttpRequest) -> bytes | None:
    """Return the first bytes of a body that is still on its way, or None if it can be read."""
    if START not in request.META:
        return None
    start: bytes | None = request.META[START]
    if start is None:
        raise NeedsStart
    return start


def count_as_large(request: HttpRequest) -> None:
    """Go on in a thread that small requests do not depend on."""
    progress = progress_of(request)
    if progress and not progress.is_large:
        raise NeedsLargeLane


def step_aside(request: HttpRequest) -> None:
    """Go on in a thread that no upload and no page depends on. The body must have arrived."""
    progress = progress_of(request)
    if progress and not progress.is_aside:
        raise NeedsSideLane
