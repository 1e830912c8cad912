from celery import shared_task

from crashboard.alerts import history


@shared_task
def send_alerts() -> None:
    from crashboard.alerts import dispatch  # It loads httpx, which an idle worker does without.

    dispatch.send_pending()


@shared_task
def delete_old_deliveries() -> None:
    history.delete_old()
