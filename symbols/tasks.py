from celery import shared_task

from symbols.builds import index_uploads, reindex


@shared_task
def index_builds() -> None:
    index_uploads.index_pending()


@shared_task
def reindex_builds() -> None:
    reindex.reindex_pending()
