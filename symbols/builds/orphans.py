"""Saving and deleting stored files without leaving orphans: files that no row refers to.

No transaction spans the database and the storage. So a file is noted as a `LooseFile` before it is
stored and before it is deleted, and a sweep checks old notes. Files without a note are left alone:
to an empty or restored database, every build would look like an orphan.
"""

from datetime import timedelta
from functools import partial
from pathlib import Path

from django.apps import apps
from django.db import transaction
from django.db.models import FileField
from django.utils import timezone

from symbols.base import storage
from symbols.models import LooseFile

#: By then, whoever stored a file has either written its row or died.
GRACE_PERIOD = timedelta(days=1)


def save_tracked(path: Path, folder: str) -> str:
    """Store a local file for a row that is yet to be written, and return its name."""
    name = storage.new_name(folder)
    LooseFile.objects.create(name=name)
    storage.save(path, name)
    return name


def delete_on_commit(*names: str) -> None:
    """Delete files once the transaction that drops their rows has committed."""
    for name in names:
        LooseFile.objects.create(name=name)
        transaction.on_commit(partial(storage.delete, name))


def sweep() -> None:
    for note in LooseFile.objects.filter(noted_at__lt=timezone.now() - GRACE_PERIOD):
        if not (_is_in_use(note.name) or storage.delete(note.name)):
            return  # The storage is down, and the next sweep carries on.
        note.delete()


def _is_in_use(name: str) -> bool:
    for model in apps.get_models():
        for field in model._meta.concrete_fields:
            rows = model._base_manager
            if isinstance(field, FileField) and rows.filter(**{field.name: name}).exists():
                return True
    return False
