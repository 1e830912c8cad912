from celery import shared_task

from symbols.builds import index_uploads


@shared_task
def index_builds() -> None:
    index_uploads.index_pending()
