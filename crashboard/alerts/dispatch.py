"""Giving each channel a thread of its own, so that a slow or dead one holds up no other."""

from concurrent.futures import Future, ThreadPoolExecutor, wait

from django.db import connection

from crashboard.alerts import sending
from crashboard.alerts.models import Delivery
from symbols.base.jobs import due

MAX_THREADS = 32
#: While some channels are busy, others are looked for this often.
POLL_SECONDS = 0.5


def send_pending() -> None:
    """Return once no channel is busy. The threads end too, so an idle worker keeps none."""
    busy: dict[int, Future[None]] = {}
    with ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="alerts") as pool:
        while True:
            for channel_id in _due_channel_ids() - busy.keys():
                busy[channel_id] = pool.submit(_send_in_thread, channel_id)
            finished, unfinished = wait(busy.values(), POLL_SECONDS)
            for future in finished:
                future.result()
            if not unfinished:
                return
            busy = {pk: future for pk, future in busy.items() if future in unfinished}


def _due_channel_ids() -> set[int]:
    return set(due(Delivery.objects.order_by()).values_list("channel", flat=True).distinct())


def _send_in_thread(channel_id: int) -> None:
    try:
        sending.send_due(channel_id)
    finally:
        connection.close()
