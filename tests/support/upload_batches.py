"""Moving uploads to the storage, as the scheduler and a worker do."""

from ingest.uploads import batches


def move_uploads():
    batches.start_batches()
    batches.write_pending()
