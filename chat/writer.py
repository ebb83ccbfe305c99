"""One writer per process for streams: many conversations' changes share one commit."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, partial
from queue import SimpleQueue
from typing import Any, ParamSpec, TypeVar

from django.db import OperationalError, close_old_connections, connection, transaction

from chat.broadcast import together

P = ParamSpec("P")
T = TypeVar("T")
Job = tuple[Callable[[], Any], Future[Any]]

BATCH_SECONDS = 0.025


async def write(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run the function in the next batch, and return once that is committed."""
    done: Future[T] = Future()
    done.set_running_or_notify_cancel()  # a caller that gives up does not take its write back
    _queue().put((partial(function, *args, **kwargs), done))
    return await asyncio.wrap_future(done)


_start = threading.Lock()


def _queue() -> SimpleQueue[Job]:
    with _start:
        return _started_queue()


@cache
def _started_queue() -> SimpleQueue[Job]:
    jobs: SimpleQueue[Job] = SimpleQueue()
    threading.Thread(target=_run, args=[jobs], name="writer", daemon=True).start()
    return jobs


def _run(jobs: SimpleQueue[Job]) -> None:
    while True:
        batch = [jobs.get()]
        batch += [jobs.get() for _ in range(jobs.qsize())]
        began = time.monotonic()
        _commit(batch)
        # The rest lets changes gather and other processes write. A light batch needs little of it.
        took = time.monotonic() - began
        time.sleep(min(3 * took, max(BATCH_SECONDS - took, took / 2), BATCH_SECONDS))


def _commit(batch: list[Job]) -> None:
    try:
        close_old_connections()
        with together(), transaction.atomic():
            if batch[1:] and connection.vendor == "postgresql":
                # A batch gathers locks in no fixed order. It gives way before a deadlock can fail someone's request.
                connection.cursor().execute("SET LOCAL lock_timeout = '200ms'")
            settlements = [_attempt(job, alone=not batch[1:]) for job in batch]
    except Exception as error:
        settlements = [partial(done.set_exception, error) for _, done in batch]
    for settle in settlements:
        settle()


def _attempt(job: Job, *, alone: bool) -> Callable[[], None]:
    function, done = job
    try:
        with transaction.atomic():
            return partial(done.set_result, function())
    except Exception as error:
        return (
            partial(_commit, [job])
            if isinstance(error, OperationalError) and not alone
            else partial(done.set_exception, error)
        )
