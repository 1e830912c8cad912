from celery import shared_task

from crashboard import changes
from crashboard.accounts import expired_sessions


@shared_task
def apply_changes() -> None:
    changes.apply_pending()


@shared_task
def delete_expired_sessions() -> None:
    expired_sessions.sweep()
