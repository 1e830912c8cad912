"""Adding to many rows of counts in one upsert, which the ORM cannot express."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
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


def difference(added: Totals, removed: Totals) -> Totals:
    """Subtract counts. Times can only widen, so those of what is removed change nothing."""
    totals = dict(added)
    for key, gone in removed.items():
        come = added.get(key) or replace(gone, count=0)
        totals[key] = replace(come, count=come.count - gone.count)
    return totals


@dataclass(frozen=True)
class CountTable:
    """A model that holds a `Total` for each value of `key`: with its times, or the count alone."""

    model: type[models.Model]
    key: tuple[str, ...]
    has_times: bool = False

    @property
    def values(self) -> tuple[str, ...]:
        return ("count", "first_seen", "last_seen") if self.has_times else ("count",)

    def rows(self, **filters: Any) -> QuerySet[Any]:
        return self.model._base_manager.filter(**filters)

    def read(self, **filters: Any) -> Totals:
        totals = {}
        rows = self.rows(**filters).exclude(count=0).values_list(*self.key, *self.values)
        for row in rows.iterator():
            key, values = row[: len(self.key)], row[len(self.key) :]
            totals[key] = Total(*values)
        return totals

    def add(self, totals: Totals) -> None:
        """Add to the rows, creating those that are not there and deleting those that reach 0."""
        columns = (*self.key, *self.values)
        placeholders = ", ".join(f"%({column})s" for column in columns)
        self._execute(
            f'INSERT INTO "{self.model._meta.db_table}" ({_quoted(columns)}) '
            f"VALUES ({placeholders}) "
            f"ON CONFLICT ({_quoted(self.key)}) DO UPDATE SET {self._assignments()}",
            totals,
        )
        self._execute(
            f'DELETE FROM "{self.model._meta.db_table}" WHERE {self._has_key()} AND "count" = 0',
            {key: total for key, total in totals.items() if total.count < 0},
        )

    def add_to_existing(self, totals: Totals) -> None:
        """Add to rows that are keyed by id and have other columns too."""
        self.update(self._assignments(), totals)

    def update(self, assignments: str, totals: Totals) -> None:
        """Run SQL assignments on each total's row. They may use its columns, as `%(count)s`."""
        table = self.model._meta.db_table
        self._execute(f'UPDATE "{table}" SET {assignments} WHERE {self._has_key()}', totals)

    def _has_key(self) -> str:
        return " AND ".join(f'"{column}" = %({column})s' for column in self.key)

    def _assignments(self) -> str:
        """Return the SQL that does to a row what `Total.add` does."""
        table = self.model._meta.db_table
        sql = f'"count" = "{table}"."count" + %(count)s'
        if self.has_times:
            # SQLite has no LEAST and GREATEST. A stored NULL fails the test, and is replaced.
            sql += f""",
                "first_seen" = CASE WHEN "{table}"."first_seen" < %(first_seen)s
                    THEN "{table}"."first_seen" ELSE %(first_seen)s END,
                "last_seen" = CASE WHEN "{table}"."last_seen" > %(last_seen)s
                    THEN "{table}"."last_seen" ELSE %(last_seen)s END"""
        return sql

    def _execute(self, sql: str, totals: Totals) -> None:
        if not totals:
            return
        connection = connections[DEFAULT_DB_ALIAS]
        rows = []
        for key, total in totals.items():
            row: dict[str, Any] = dict(zip(self.key, key, strict=True), count=total.count)
            if "day" in row:
                row["day"] = connection.ops.adapt_datefield_value(row["day"])
            if self.has_times:
                row["first_seen"] = connection.ops.adapt_datetimefield_value(total.first_seen)
                row["last_seen"] = connection.ops.adapt_datetimefield_value(total.last_seen)
            rows.append(row)
        with connection.cursor() as cursor:
            cursor.executemany(sql, rows)


def _quoted(columns: Sequence[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)
