"""Adding to many counters in one statement, which the ORM cannot express."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models import QuerySet

Key = tuple[Any, ...]


@dataclass(slots=True)
class Total:
    count: int = 0
    first_seen: datetime | None = None
    last_seen: datetime | None = None

    def add(self, other: "Total") -> None:
        self.count += other.count
        if other.first_seen and other.last_seen:
            self.first_seen = min(self.first_seen or other.first_seen, other.first_seen)
            self.last_seen = max(self.last_seen or other.last_seen, other.last_seen)


Totals = dict[Key, Total]


def new_totals() -> Totals:
    return defaultdict(Total)


@dataclass(frozen=True)
class CountTable:
    """A model that holds a `Sum` for each value of `key`: with its times, or the count alone."""

    model: type[models.Model]
    key: tuple[str, ...]
    has_times: bool = False

    @property
    def values(self) -> tuple[str, ...]:
        return ("count", "first_seen", "last_seen") if self.has_times else ("count",)

    def rows(self, **filters: Any) -> QuerySet[Any]:
        return self.model._default_manager.filter(**filters)

    def read(self, **filters: Any) -> Totals:
        rows = self.rows(**filters).exclude(count=0).values_list(*self.key, *self.values)
        return {row[: len(self.key)]: Total(*row[len(self.key) :]) for row in rows.iterator()}

    def add(self, sums: Totals) -> None:
        """Add to the rows, creating those that are not there."""
        table = self.model._meta.db_table
        names = (*self.key, *self.values)
        changes = self._changes(table, *(f'excluded."{name}"' for name in self.values))
        self._execute(
            f'INSERT INTO "{table}" ({_quoted(names)}) VALUES ({", ".join(["%s"] * len(names))})'
            f" ON CONFLICT ({_quoted(self.key)}) DO UPDATE SET {changes}",
            names,
            sums,
        )

    def add_to_existing(self, sums: Totals) -> None:
        """Add to rows that are keyed by id and have columns of their own."""
        table = self.model._meta.db_table
        changes = self._changes(table, *["%s"] * len(self.values))
        times = ("first_seen", "first_seen", "last_seen", "last_seen") if self.has_times else ()
        self._execute(
            f'UPDATE "{table}" SET {changes} WHERE "id" = %s', ("count", *times, "id"), sums
        )

    @staticmethod
    def _changes(table: str, count: str, *times: str) -> str:
        changes = [f'"count" = "{table}"."count" + {count}']
        for name, keeps, new in zip(("first_seen", "last_seen"), "<>", times, strict=False):
            old = f'"{table}"."{name}"'
            changes.append(f'"{name}" = CASE WHEN {old} {keeps} {new} THEN {old} ELSE {new} END')
        return ", ".join(changes)

    def _execute(self, sql: str, names: Sequence[str], sums: Totals) -> None:
        if not sums:
            return
        connection = connections[DEFAULT_DB_ALIAS]
        adapters = {
            "day": connection.ops.adapt_datefield_value,
            "first_seen": connection.ops.adapt_datetimefield_value,
            "last_seen": connection.ops.adapt_datetimefield_value,
        }

        def parameters(key: Key, total: Total) -> Iterator[Any]:
            for name in names:
                value = key[self.key.index(name)] if name in self.key else getattr(total, name)
                yield adapters[name](value) if name in adapters else value

        with connection.cursor() as cursor:
            cursor.executemany(sql, [tuple(parameters(*item)) for item in sums.items()])


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
