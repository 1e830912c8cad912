"""The source bundles in an upload of builds."""

from pathlib import Path
from typing import NamedTuple

from symbols.base import storage
from symbols.binaries.archives import Skipped
from symbols.binaries.contents import RefusalError
from symbols.binaries.indexer.process import Indexer
from symbols.models import BuildUpload, SourceSet
from symbols.sources.store import store_sources


class StoredSources(NamedTuple):
    """An entry of `BuildUpload.sources`."""

    build_id: str
    files: int
    #: Sources that are removed and sent again are another set.
    set_id: int


def store_bundle(indexer: Indexer, path: Path) -> tuple[StoredSources, list[Skipped]]:
    """Store a bundle's files, and list those left out. A damaged one is refused whole."""
    with storage.scratch() as folder:
        bundle = indexer.unpack_sources(path, folder)
        if not bundle.files:
            message = "The source bundle has no usable file."
            if bundle.skipped:
                message += f" {bundle.skipped[0].name}: {bundle.skipped[0].reason}"
            raise RefusalError(message)
        texts = ((file.name, file.path.read_bytes().decode()) for file in bundle.files)
        count = store_sources(bundle.build_id, texts)
    set_id = SourceSet.objects.get(build_id=bundle.build_id).pk
    return StoredSources(bundle.build_id, count, set_id), bundle.skipped


def has_sources_of(upload: BuildUpload) -> bool:
    """Tell whether none of the sources that an upload brought were removed since."""
    set_ids = {entry["set_id"] for entry in upload.sources}
    return SourceSet.objects.filter(pk__in=set_ids).count() == len(set_ids)
