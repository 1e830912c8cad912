"""Finding one row by a unique field, for the few queries that every upload makes."""

from functools import cached_property
from typing import Generic, TypeVar

from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)


class PreparedLookup(Generic[M]):
    """`rows.get(field=text)`, for which the ORM writes the SQL only once.

    Writing it costs more than running it. No result is kept: each call asks the database.
    `rows` may choose fields, and have conditions that take no parameter.
    """

    def __init__(self, rows: QuerySet[M], field: str) -> None:
        self._rows = rows
        self._field = field

    def find(self, text: str) -> M | None:
        found = list(self._rows.model._base_manager.raw(self._sql, [text]))
        return found[0] if found else None

    @cached_property
    def _sql(self) -> str:
        matching = self._rows.filter(**{self._field: "any text"}).order_by()
        sql, _ = matching.query.sql_with_params()
        return sql
