"""Deleting source files, in short transactions."""

from collections.abc import Iterable
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from symbols.base import turns
from symbols.binaries import ids
from symbols.models import Build, SourceFile, SourceSet, SourceText

#: How long sources wait for their build.
WAITING_TIME = timedelta(days=30)
BATCH_FILES = 100


def delete_sources(sets: QuerySet[SourceSet]) -> None:
    for pk in list(sets.values_list("pk", flat=True)):
        turns.take_turns(transaction.atomic, partial(_delete_some, pk))


def delete_with_build(deleted: Build) -> None:
    """Delete a build's sources, unless it is still stored under a longer or shorter id."""
    remaining = Build.objects.filter(short_id=deleted.short_id).values_list("build_id", flat=True)
    for source_set in SourceSet.objects.of_build(deleted.build_id):
        if not ids.same_build(source_set.build_id, remaining):
            delete_sources(SourceSet.objects.filter(pk=source_set.pk))


def sweep() -> None:
    """Delete the sources whose build never came."""
    old = SourceSet.objects.filter(updated_at__lt=timezone.now() - WAITING_TIME)
    delete_sources(old.exclude(short_id__in=Build.objects.values("short_id")))


def delete_unused_texts(hashes: Iterable[str]) -> None:
    """Delete those of these texts that no file has any more. Call it in a transaction."""
    texts = SourceText.objects.filter(pk__in=list(hashes)).only("pk")
    # Locked first, so that a file which is being stored with one of them is seen.
    list(texts.select_for_update().order_by("pk"))
    texts.filter(files=None).delete()


def _delete_some(set_id: int, _: None) -> bool:
    """Delete a batch of a set's files or else the empty set, and tell whether the set is gone."""
    source_set = SourceSet.objects.select_for_update().filter(pk=set_id).first()
    if source_set is None:
        return True
    texts_by_file = dict(source_set.files.values_list("pk", "text")[:BATCH_FILES])
    if not texts_by_file:
        source_set.delete()
        return True
    SourceFile.objects.filter(pk__in=texts_by_file).delete()
    delete_unused_texts(texts_by_file.values())
    return False
