"""Crossing between event loops, database threads and Celery."""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, ParamSpec, TypeVar

from celery import current_app
from channels.db import database_sync_to_async
from django.db import transaction
from kombu.exceptions import OperationalError
from redis import RedisError

logger = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")

# Channels' default is one thread for all sockets, where one slow query delays everyone.
THREADS = ThreadPoolExecutor(32, thread_name_prefix="database")


async def in_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    return await database_sync_to_async(function, thread_sensitive=False, executor=THREADS)(*args, **kwargs)


def on_shared_loop(job: Coroutine[Any, Any, T]) -> T:
    """For a Celery task. With a loop for each thread, the threads would spend their time waking each other."""
    with _starting:
        loop = _shared_loop()
    return asyncio.run_coroutine_threadsafe(job, loop).result()


_starting = threading.Lock()


@cache
def _shared_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(64))
    threading.Thread(target=loop.run_forever, name="loop", daemon=True).start()
    return loop


def enqueue(task: str, *args: object, queue: str = "tasks") -> None:
    """Ask a worker to look at a row, after the commit. If the broker loses the request, a sweep repeats it."""

    def send() -> None:
        try:
            current_app.send_task(task, [str(arg) for arg in args], queue=queue, retry=False, ignore_result=True)
        except (OperationalError, RedisError, OSError) as error:
            logger.warning("%s is left to the sweep: %s", task, error)

    transaction.on_commit(send)
