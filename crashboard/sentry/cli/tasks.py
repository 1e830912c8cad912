from celery import shared_task

from crashboard.sentry.cli import assemble, chunks, files


@shared_task
def assemble_files() -> None:
    assemble.assemble_pending()


@shared_task
def sweep() -> None:
    chunks.sweep()
    files.sweep()
