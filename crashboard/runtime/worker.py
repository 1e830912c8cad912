"""The Celery worker and scheduler, and the watcher that tells the worker of due rows."""

import logging
import os
import signal
import sys
import threading
import time
from typing import Any

from celery import beat, signals
from django.db import connection

from crashboard import gc_tuning, locks
from crashboard.celery import app, slots
from crashboard.queues import QUEUES, JobQueue
from crashboard.runtime import reaping
from symbols.base import jobs

logger = logging.getLogger(__name__)

RETRY_SECONDS = 2
#: How long a running job may take to finish when the worker is told to stop.
GRACE_SECONDS = 2
#: A message that waits longer than this has been sent again since.
MESSAGE_SECONDS = 10
#: A thread gives up the GIL for each row that it reads or writes. At Python's 5 ms, another that
#: computes would make it wait that long every time, while it holds the database's write lock.
SWITCH_SECONDS = 0.0001


def run_worker(*, pool: str, crash_slots: int = 1, with_scheduler: bool = False) -> None:
    app.conf.crash_slots = crash_slots
    gc_tuning.reduce_collections()
    sys.setswitchinterval(SWITCH_SECONDS)

    def start_threads(_consumer: object) -> None:
        threading.Thread(target=watch, name="watcher", daemon=True).start()
        if with_scheduler:
            # A forked scheduler would have a memory:// broker of its own, which no worker reads.
            scheduler = beat.Service(app, scheduler_cls=beat.Scheduler)
            threading.Thread(target=scheduler.start, name="scheduler", daemon=True).start()

    signals.setup_logging.connect(_keep_django_logging)
    signals.worker_process_init.connect(_prepare_pool_process)
    for number in (signal.SIGINT, signal.SIGTERM):
        # The handler holds up Celery's loop, which would replace the pool's processes as they go.
        signal.signal(number, lambda *_: _start_shutdown().join())
    # `app.Worker` would add banners, and a shutdown that waits for the longest job.
    app.WorkController(
        pool_cls=pool,
        # A place for each slot of each queue, and one for the periodic tasks.
        concurrency=sum(slots(queue.task) for queue in QUEUES) + 1,
        queues=[app.conf.task_default_queue, *(queue.name for queue in QUEUES)],
        ready_callback=start_threads,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()


def run_scheduler() -> None:
    signals.setup_logging.connect(_keep_django_logging)
    app.Beat(quiet=True).run()


def watch() -> None:
    """Send a task whenever rows are due and this worker could take them.

    Nothing else has to reach the broker, so uploads are accepted while it is down, and a lost
    message is simply sent again.
    """
    polled_at = dict.fromkeys(QUEUES, 0.0)
    while True:
        time.sleep(min(queue.interval for queue in QUEUES))
        try:
            for queue in QUEUES:
                if time.monotonic() - polled_at[queue] >= queue.interval:
                    polled_at[queue] = time.monotonic()
                    _wake(queue)
        except Exception as error:
            logger.warning("Cannot hand out work, trying again: %s", error)
            connection.close()
            time.sleep(RETRY_SECONDS)


def _wake(queue: JobQueue) -> None:
    if not jobs.has_due(queue.jobs.model):
        return
    with locks.free_slot(queue.task, slots(queue.task)) as is_free:
        pass
    if is_free:
        app.send_task(queue.task, expires=MESSAGE_SECONDS, ignore_result=True)


def _keep_django_logging(**_: Any) -> None:
    """With a receiver connected, Celery leaves logging as the settings made it."""


def _prepare_pool_process(**_: Any) -> None:
    # Here the handler interrupts the job itself, which must go on to finish.
    signal.signal(signal.SIGTERM, lambda *_: _start_shutdown())


def _start_shutdown() -> threading.Thread:
    thread = threading.Thread(target=_shut_down, name="shutdown")
    thread.start()
    return thread


def _shut_down() -> None:
    """Release unfinished jobs, end the pool's processes or the indexer, and exit."""
    try:
        # A database that does not answer must not block the exit.
        releasing = threading.Thread(target=jobs.stop, args=[GRACE_SECONDS])
        releasing.start()
        releasing.join(GRACE_SECONDS + 1)
        reaping.end_children(GRACE_SECONDS + 2)
    finally:
        os._exit(0)
