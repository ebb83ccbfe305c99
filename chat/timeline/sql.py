"""Plain SQL for the few queries that every event pays for, as the ORM takes longer to build them than they run."""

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


def locking(tables: str) -> str:
    """The end of a SELECT that locks its rows. On SQLite, a transaction already holds the whole database."""
    return f" FOR NO KEY UPDATE OF {tables}" if connection.vendor == "postgresql" else ""


def _stored(values: tuple[object, ...]) -> list[Any]:
    native = connection.features.has_native_uuid_field
    return [value.hex if isinstance(value, UUID) and not native else value for value in values]
