"""Which of the parts that serve a message are up."""

from contextlib import suppress

from django.db import DatabaseError, connection
from redis import RedisError

from chat.runtime.broadcast import broker

WORKERS = ("agents", "tasks")
SILENT_SECONDS = 10


def report_alive(worker: str) -> None:
    with suppress(RedisError, OSError):
        broker().set(f"voicedev.alive.{worker}", 1, ex=SILENT_SECONDS)


def missing_parts() -> list[str]:
    try:
        connection.ensure_connection()
        return [f"{worker} worker" for worker in WORKERS if not broker().exists(f"voicedev.alive.{worker}")]
    except DatabaseError:
        return ["database"]
    except (RedisError, OSError):
        return ["broker"]
