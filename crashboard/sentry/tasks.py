from celery import shared_task

from crashboard.sentry import discards


@shared_task
def delete_old_discards() -> None:
    discards.sweep()
