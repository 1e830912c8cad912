"""Choosing the rows that one step deletes."""

from typing import Any

from django.db.models import QuerySet

from ingest import changes
from symbols.base.units import MB

#: A trace takes its modules with it.
STEP_TRACES = 20
STEP_BYTES = 8 * MB


def first_ids(rows: QuerySet[Any], limit: int | None = None) -> list[Any]:
    """Return some ids, in whatever order an index has them."""
    return list(rows.order_by().values_list("pk", flat=True)[: limit or changes.STEP_ROWS])


def first_ids_by_size(rows: QuerySet[Any], size_field: str) -> list[Any]:
    """Return some ids, and fewer where their uploads are large: each page has to be freed."""
    ids, total = [], 0
    for pk, size in rows.order_by().values_list("pk", size_field)[: changes.STEP_ROWS]:
        ids.append(pk)
        total += size or 0
        if total > STEP_BYTES:
            break
    return ids
