"""Remembering which maker the SDKs of a project state for each Android model."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

from django.db import transaction

from crashboard.devices.models import DeviceMaker
from ingest.models import Project
from ingest.uploads.read import UploadedCrash
from symbols.base.batches import chunked

MAX_REMEMBERED = 10_000


class Statement(NamedTuple):
    project_id: int
    device: str
    maker: str


#: What this process has stored already, so that a known device costs no query.
_stored: set[Statement] = set()


def note(project: Project, crash_ids: Iterable[UploadedCrash], **signal: Any) -> None:
    """Receive `crashes_arrived`, under the project's lock."""
    statements = set()
    for each in crash_ids:
        if each.crash.device_maker and each.facts.device:
            statements.add(Statement(project.pk, each.facts.device, each.crash.device_maker))
    for new in chunked(sorted(statements - _stored)):
        _store(project, new)
        transaction.on_commit(partial(_remember, new))


def _store(project: Project, statements: list[Statement]) -> None:
    rows = DeviceMaker.objects.filter(project=project)
    devices = [each.device for each in statements]
    makers = dict(rows.filter(device__in=devices).values_list("device", "maker"))
    new, disputed = [], []
    for _, device, maker in statements:
        if device not in makers:
            makers[device] = maker
            new.append(DeviceMaker(project=project, device=device, maker=maker))
        elif makers[device].lower() not in {"", maker.lower()}:
            disputed.append(device)
    DeviceMaker.objects.bulk_create(new)
    rows.filter(device__in=disputed).update(maker="")


def _remember(statements: list[Statement]) -> None:
    if len(_stored) > MAX_REMEMBERED:
        _stored.clear()
    _stored.update(statements)
