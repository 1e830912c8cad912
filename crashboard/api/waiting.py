"""`?wait=1`: delaying the answer until a worker has done the job."""

import time

from django.http import QueryDict
from drf_spectacular.utils import OpenApiParameter
from rest_framework import status
from rest_framework.request import Request

from crashboard.api.request_body import is_on
from crashboard.web import passes
from symbols.base.jobs import Job

POLL_SECONDS = 0.025
STATUSES: dict[str, int] = {
    Job.Status.PENDING: status.HTTP_202_ACCEPTED,
    Job.Status.PROCESSED: status.HTTP_201_CREATED,
    Job.Status.REJECTED: status.HTTP_422_UNPROCESSABLE_ENTITY,
    Job.Status.FAILED: status.HTTP_422_UNPROCESSABLE_ENTITY,
}
PARAMETER = OpenApiParameter("wait", bool, description="Answer once it is processed.")


def is_asked_for(fields: QueryDict) -> bool:
    return is_on(fields, "wait")


def wait_for(request: Request, job: Job, seconds: float, *fields: str) -> None:
    """Return when the job is done or the time is up, with its state and `fields` reloaded."""
    progress = passes.progress_of(request)
    if progress is None:
        _wait_in_this_thread(job, seconds)
    elif job.status == Job.Status.PENDING and not progress.has_waited:
        raise passes.NeedsJob(job, seconds)
    job.refresh_from_db(fields=["status", "detail", *fields])


def _wait_in_this_thread(job: Job, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    pending = type(job)._default_manager.filter(pk=job.pk, status=Job.Status.PENDING)
    while pending.exists() and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
