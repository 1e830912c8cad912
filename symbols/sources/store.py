"""Storing a build's source files, in short transactions. Storing one twice is harmless."""

import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from symbols.base import turns
from symbols.base.units import MB
from symbols.binaries import ids, source_paths
from symbols.binaries.source_bundles import text_hash
from symbols.models import SourceFile, SourceSet, SourceText
from symbols.sources.delete import delete_unused_texts

#: A transaction ends with the file that reaches one of these.
BATCH_FILES = 200
BATCH_BYTES = MB


class PackedFile(NamedTuple):
    path: str
    text: SourceText


def store_sources(build_id: str, files: Iterable[tuple[str, str]]) -> int:
    """Add (path, text) pairs to a build's sources, replacing those paths. Return their number."""
    count = 0
    for batch in _batches(files):
        turns.for_each(transaction.atomic, [batch], lambda _, files: _write(build_id, files))
        count += len(batch)
    return count


def _batches(files: Iterable[tuple[str, str]]) -> Iterator[list[PackedFile]]:
    batch, size = [], 0
    for path, text in files:
        packed = SourceText(sha256=text_hash(text), content=zlib.compress(text.encode()))
        batch.append(PackedFile(source_paths.normalise(path), packed))
        size += len(packed.content)
        if len(batch) >= BATCH_FILES or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _write(build_id: str, files: list[PackedFile]) -> None:
    source_set, _ = SourceSet.objects.update_or_create(
        build_id=build_id,
        defaults={"short_id": ids.short_id(build_id), "updated_at": timezone.now()},
    )
    texts = {file.text.pk: file.text for file in files}
    # Locked, so that a text cannot be deleted as unused before its new file refers to it.
    stored = SourceText.objects.filter(pk__in=texts).select_for_update().order_by("pk")
    new = texts.keys() - set(stored.values_list("pk", flat=True))
    SourceText.objects.bulk_create([texts[pk] for pk in sorted(new)], ignore_conflicts=True)
    rows = {path: SourceFile(source_set=source_set, path=path, text=text) for path, text in files}
    replaced = list(source_set.files.filter(path__in=rows).values_list("text", flat=True))
    SourceFile.objects.bulk_create(
        rows.values(),
        update_conflicts=True,
        unique_fields=["source_set", "path"],
        update_fields=["text"],
    )
    delete_unused_texts(replaced)
