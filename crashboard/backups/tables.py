"""Rows as lines of JSON, which SQLite and PostgreSQL read alike.

The models come from the migrations, so a database or backup of any earlier release can be read.
"""

import base64
import json
from collections.abc import Collection, Iterable, Iterator
from datetime import date, time
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.migrations.loader import MigrationLoader

Table = type[models.Model]
BATCH_BYTES = 4 * 1024 * 1024


def as_of(loader: MigrationLoader, migrations: Collection[tuple[str, str]]) -> list[Table]:
    nodes: Any = [key for key in migrations if key in loader.graph.nodes]
    apps = loader.project_state(nodes).apps
    found = apps.get_models(include_auto_created=True)
    return [table for table in found if table._meta.managed and not table._meta.proxy]


def field_names(table: Table) -> list[str]:
    return [field.attname for field in table._meta.concrete_fields]


def file_names(tables: Iterable[Table]) -> set[str]:
    names: set[str] = set()
    for table in tables:
        for field in table._meta.concrete_fields:
            if isinstance(field, models.FileField):
                stored = table._base_manager.values_list(field.attname, flat=True)
                names.update(name for name in stored if name)
    return names


def read(table: Table) -> Iterator[bytes]:
    has_blobs = any(isinstance(field, models.BinaryField) for field in table._meta.concrete_fields)
    rows = table._base_manager.order_by().values_list(*field_names(table))
    for row in rows.iterator(chunk_size=20 if has_blobs else 500):
        yield json.dumps(row, default=_text, separators=(",", ":")).encode() + b"\n"


def write(table: Table, names: list[str], lines: Iterable[bytes]) -> None:
    """Insert rows as they are. `bulk_create` would set the fields that stamp a time again."""
    database = connections[DEFAULT_DB_ALIAS]
    by_name = {field.attname: field for field in table._meta.concrete_fields}
    fields = [by_name[name] for name in names]
    quote = database.ops.quote_name
    statement = (
        f"INSERT INTO {quote(table._meta.db_table)} "
        f"({', '.join(quote(str(field.column)) for field in fields)}) "
        f"VALUES ({', '.join(['%s'] * len(fields))})"
    )

    def values(line: bytes) -> list[Any]:
        pairs = zip(fields, json.loads(line), strict=True)
        return [field.get_db_prep_save(field.to_python(value), database) for field, value in pairs]

    with database.cursor() as cursor:
        for batch in _batches(lines):
            cursor.executemany(statement, list(map(values, batch)))


def _batches(lines: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        size += len(line)
        if size > BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _text(value: object) -> str:
    """Write a value as its field's `to_python` reads it."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, date | time) else str(value)
