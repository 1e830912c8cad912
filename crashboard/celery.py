"""The Celery application. Its messages only wake workers: the jobs are rows in the database."""

import logging
import os
import time
from typing import Any

from celery import Celery, Task
from django.conf import settings
from django.db import close_old_connections, connection

from crashboard import locks
from crashboard.queues import CRASHES, QUEUES

logger = logging.getLogger(__name__)

# Django's checks import every view, which a worker has no use for.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

#: Of CPU time. Beside a task this long, connecting again costs next to nothing.
LONG_TASK_SECONDS = 0.2
#: Task name -> seconds between runs.
PERIODIC = {
    "ingest.tasks.find_outdated_traces": 2,
    "crashboard.digests.tasks.schedule_digests": 5,
    "ingest.tasks.start_upload_batches": 10,
    "crashboard.alerts.triggers.tasks.check_releases": 20,
    "ingest.tasks.start_new_day": 30,
    "crashboard.alerts.triggers.tasks.follow_traffic": 60,
    "ingest.tasks.prune": 600,
    "crashboard.sentry.cli.tasks.sweep": 600,
    "crashboard.tasks.delete_expired_sessions": 600,
    "crashboard.sentry.tasks.delete_old_discards": 3600,
    "crashboard.alerts.tasks.delete_old_deliveries": 3600,
}


def slots(task_name: str) -> int:
    """Return how many copies of a task may run at once on one worker."""
    return int(app.conf.crash_slots) if task_name == CRASHES.task else 1


class SlottedTask(Task):  # type: ignore[type-arg]
    """Runs only in a free slot, so that slow indexing or mail can never fill the pool."""

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        try:
            with locks.free_slot(self.name, slots(self.name)) as is_free:
                if is_free:
                    close_old_connections()
                    started_at = time.thread_time()
                    self.run(*args, **kwargs)
                    _free_memory(time.thread_time() - started_at)
        except Exception:
            # Celery's own line would quote the error, and with it perhaps a crash.
            logger.exception("%s did not finish", self.name)


def _free_memory(cpu_seconds: float) -> None:
    """SQLite would keep megabytes of pages and statements in each thread of the pool."""
    if connection.vendor != "sqlite" or connection.connection is None:
        return
    if cpu_seconds > LONG_TASK_SECONDS:
        connection.close()
    else:
        connection.connection.execute("PRAGMA shrink_memory")


app: "Celery[Any]" = Celery("crashboard", task_cls=SlottedTask)
app.conf.update(
    broker_url=settings.CELERY_BROKER_URL,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_publish_retry=False,
    task_default_queue="periodic",
    task_routes={queue.task: {"queue": queue.name} for queue in QUEUES},
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        task: {"task": task, "schedule": seconds, "options": {"expires": seconds * 5}}
        for task, seconds in PERIODIC.items()
    },
    crash_slots=1,
)
# Celery would reconnect to the database for every task. SlottedTask drops a broken connection.
app.conf["CELERY_DB_REUSE_MAX"] = 10_000
if settings.CELERY_BROKER_URL.startswith("memory:"):
    app.conf["broker_url"] = "memory://localhost"  # Kombu warns of a URL with no host.
    app.conf.broker_transport_options = {"polling_interval": 0.02}
    # This transport notices a freed prefetch place only every two seconds.
    app.conf.worker_prefetch_multiplier = 0
elif settings.CELERY_BROKER_URL.startswith("redis"):
    # Without these, a broker that vanished from the network would be waited for without end.
    app.conf.broker_transport_options = {
        "socket_connect_timeout": 5,
        "socket_timeout": 30,
        "socket_keepalive": True,
    }
app.autodiscover_tasks()
