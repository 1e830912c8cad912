"""/healthz, for a load balancer or an uptime check."""

import logging
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from crashboard.queues import QUEUES
from crashboard.web.errors import RETRY_AFTER
from ingest.models import Project
from symbols.base import storage
from symbols.base.errors import OutageError

logger = logging.getLogger(__name__)

#: Anyone may ask, so the storage is written to no more often than this.
PROBE_SECONDS = 5


@login_not_required
@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    checks = {
        "database": _outcome(Project.objects.exists),
        "storage": cache.get_or_set("storage", lambda: _outcome(_probe_storage), PROBE_SECONDS),
        "jobs": "unknown",
    }
    age = None
    if checks["database"] == "ok":
        age = max(queue.oldest_pending_seconds() for queue in QUEUES if not queue.is_background)
        checks["jobs"] = "ok" if age <= settings.CRASHBOARD_MAX_PENDING_SECONDS else "stalled"
    is_healthy = set(checks.values()) == {"ok"}
    return JsonResponse(
        {"status": "ok" if is_healthy else "failing", **checks, "oldest_pending_seconds": age},
        status=200 if is_healthy else 503,
        headers={} if is_healthy else RETRY_AFTER,
    )


def _probe_storage() -> None:
    """Write and remove a file, as a full disk or a missing bucket still answers a look-up."""
    with storage.scratch() as folder:
        (folder / "probe").write_bytes(b"probe")
        name = storage.new_name("health")
        storage.save(folder / "probe", name)
        storage.delete(name)


def _outcome(check: Callable[[], object]) -> str:
    try:
        check()
    except (DatabaseError, InterfaceError, OSError, OutageError) as error:
        logger.warning("A health check failed: %s", error)
        return "down"
    return "ok"
