"""Plain SQL for the few queries that every event pays for.

The ORM takes longer to build them than they take to run.
"""

from collections.abc import Sequence
from typing import Any, TypeVar
from uuid import UUID

from django.db import connection, models

M = TypeVar("M", bound=models.Model)


def rows(query: str, *values: object) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(query, _stored(values))
        return cursor.fetchall() if cursor.description else []


def select(model: type[M], query: str, *values: object) -> list[M]:
    return list(model._default_manager.raw(query, _stored(values)))


def one(model: type[M], query: str, *values: object) -> M | None:
    return next(iter(select(model, query, *values)), None)


def save(row: models.Model, *names: str) -> None:
    fields = [field for field in row._meta.fields if field.name in names]
    assignments = ", ".join(f'"{field.column}" = %s' for field in fields)
    values = [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
    rows(f"UPDATE {row._meta.db_table} SET {assignments} WHERE id = %s", *values, row.pk)


def update_many(table: str, assignments: str, updates: Sequence[tuple[object, ...]]) -> None:
    """Each update begins with its row's id. Both databases call its values column1, column2…"""
    if not updates:
        return
    one_row = f"({placeholders(len(updates[0]))})"
    all_rows = ", ".join(one_row for _ in updates)
    query = f"UPDATE {table} SET {assignments} FROM (VALUES {all_rows}) AS new WHERE id = new.column1"
    rows(query, *(value for update in updates for value in update))


def placeholders(count: int) -> str:
    return ", ".join(["%s"] * count)


def uuid_of(stored: UUID | str) -> UUID:
    """SQLite returns an id as text."""
    return stored if isinstance(stored, UUID) else UUID(stored)


def locking(tables: str) -> str:
    """The end of a SELECT that locks its rows. On SQLite, a transaction already holds the whole database."""
    return f" FOR NO KEY UPDATE OF {tables}" if connection.vendor == "postgresql" else ""


def _stored(values: tuple[object, ...]) -> list[Any]:
    native = connection.features.has_native_uuid_field
    return [value.hex if isinstance(value, UUID) and not native else value for value in values]
