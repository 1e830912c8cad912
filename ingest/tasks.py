from celery import shared_task

from ingest import pipeline
from ingest.counts import growth
from ingest.maintenance import unused_environments
from ingest.maintenance.retention import apply_retention
from ingest.releases import expiry
from ingest.traces.outdated import find_outdated
from ingest.traces.refresh import refresh_pending
from ingest.uploads import batches
from ingest.uploads.walk_again import walk_pending
from symbols.builds import orphans
from symbols.sources.delete import sweep as sweep_sources


@shared_task
def process_uploads() -> None:
    pipeline.process_pending(linger=0.5)


@shared_task
def refresh_traces() -> None:
    refresh_pending()


@shared_task
def walk_dumps() -> None:
    walk_pending()


@shared_task
def start_upload_batches() -> None:
    batches.start_batches()


@shared_task
def write_upload_batches() -> None:
    batches.write_pending()


@shared_task
def find_outdated_traces() -> None:
    find_outdated()


@shared_task
def start_new_day() -> None:
    growth.start_new_day()


@shared_task
def prune() -> None:
    orphans.sweep()
    sweep_sources()
    apply_retention()
    unused_environments.sweep()
    expiry.sweep()
