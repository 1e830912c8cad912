"""The job that completes an index: one of an earlier release, or one whose scan was put off."""

import logging
from dataclasses import asdict
from functools import partial
from pathlib import Path

from django.db import transaction

from symbols.base import jobs, storage
from symbols.binaries.contents import RefusalError
from symbols.binaries.index import Capabilities, Index
from symbols.binaries.indexer.process import Indexer
from symbols.builds import index_cache, limits, orphans
from symbols.builds.catalog import bump_revisions
from symbols.models import Build, BuildFile, Reindexing

logger = logging.getLogger(__name__)


def reindex_pending() -> int:
    with Indexer(limits.configured_build_limits()) as indexer:
        return jobs.drain(Reindexing.objects.all(), partial(_process, indexer))


def _process(indexer: Indexer, lease: jobs.Lease[Reindexing]) -> None:
    (job,) = lease.jobs
    file = BuildFile.objects.filter(pk=job.pk).first()
    if not file:  # It was deleted, and the job with it.
        return
    try:
        with storage.scratch() as folder:
            _reindex(indexer, file, folder)
    except (FileNotFoundError, RefusalError) as error:
        logger.error("%s cannot be indexed again, and keeps its old index: %s", file.name, error)
        jobs.finish(lease.rows(), Reindexing.Status.FAILED, str(error))
    else:
        lease.rows().delete()


def _reindex(indexer: Indexer, file: BuildFile, folder: Path) -> None:
    binary, index = folder / "binary", folder / "index"
    storage.fetch(str(file.file), binary)
    # Debug files take the longest, and few have anything to add.
    if file.has_code or indexer.has_unwind_data(binary, folder):
        _, capabilities = indexer.index(binary, index, file.name)
        version = Index(index).version
        _replace_index(file, index_cache.publish(index, file.sha256), version, capabilities)


@transaction.atomic
def _replace_index(file: BuildFile, index: str, version: int, capabilities: Capabilities) -> None:
    build = Build.objects.select_for_update().filter(pk=file.build_id).first()
    current = BuildFile.objects.select_for_update().filter(pk=file.pk).first()
    if not (build and current):
        orphans.delete_on_commit(index)
        return
    BuildFile.objects.filter(pk=file.pk).update(
        index=index, index_version=version, **asdict(capabilities)
    )
    orphans.delete_on_commit(str(current.index))
    bump_revisions(build)
