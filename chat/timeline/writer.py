"""A process's writer for streams: many conversations' changes share one commit."""

import asyncio
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, partial
from queue import SimpleQueue
from typing import Any, NamedTuple, ParamSpec, TypeVar

from django.conf import settings
from django.db import OperationalError, close_old_connections, connection, transaction

from chat.runtime.broadcast import together

P = ParamSpec("P")
T = TypeVar("T")
Item = TypeVar("Item")
Settlement = Callable[[], None]

BATCH_SECONDS = 0.025
LONGEST_REST = 0.06


class Job(NamedTuple):
    function: Callable[[list[Any]], list[Any]]
    item: Any
    done: Future[Any]


async def write(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run the function in the next batch, and return once that is committed."""
    return await write_in_bulk(lambda _: [function(*args, **kwargs)], None)


async def write_in_bulk(
    function: Callable[[list[Item]], list[T]],
    item: Item,
    *,
    light: bool = False,
) -> T:
    """The function is called once for a batch, with all items for it, and returns a result for each.

    Where the database takes several writers, `light` jobs have their own and do not wait behind the others.
    """
    done: Future[T] = Future()
    done.set_running_or_notify_cancel()  # a caller that gives up does not take its write back
    has_own_writer = light and "sqlite" not in settings.DATABASES["default"]["ENGINE"]
    _queue(has_own_writer).put(Job(function, item, done))
    return await asyncio.wrap_future(done)


_start = threading.Lock()


def _queue(light: bool) -> SimpleQueue[Job]:
    with _start:
        return _started_queue(light)


@cache
def _started_queue(light: bool) -> SimpleQueue[Job]:
    jobs: SimpleQueue[Job] = SimpleQueue()
    threading.Thread(target=_run, args=[jobs], name="writer", daemon=True).start()
    return jobs


def _run(jobs: SimpleQueue[Job]) -> None:
    while True:
        batch = [jobs.get()]
        batch += [jobs.get() for _ in range(jobs.qsize())]
        began = time.monotonic()
        settlements = _commit(batch)
        took = time.monotonic() - began
        is_shared = len(batch) > 1
        rest = _rest_after(took) if is_shared else min(took, BATCH_SECONDS)
        # A stream sends its next text when it hears of the last. Told early, it would send what is
        # stale by the next batch, and keep the newer text for the one after.
        held = rest * 0.75 if is_shared else 0
        time.sleep(held)
        _settle(settlements)
        time.sleep(rest - held)


def _rest_after(took: float) -> float:
    """It lets changes gather and other processes write."""
    return min(3 * took, max(BATCH_SECONDS - took, took / 2), LONGEST_REST)


def _settle(settlements: list[Settlement]) -> None:
    for settle in settlements:
        settle()


def _commit(batch: list[Job]) -> list[Settlement]:
    groups = defaultdict(list)
    for job in batch:
        groups[job.function].append(job)
    alone = len(batch) == 1
    settlements = []
    try:
        close_old_connections()
        with together(), transaction.atomic():
            if not alone and connection.vendor == "postgresql":
                # A batch gathers locks in no fixed order. It gives way before a deadlock can fail
                # someone's request.
                connection.cursor().execute("SET LOCAL lock_timeout = '200ms'")
            for jobs in groups.values():
                settlements += _attempt(jobs, alone=alone)
    except Exception as error:
        return [partial(job.done.set_exception, error) for job in batch]
    return settlements


def _attempt(jobs: list[Job], *, alone: bool) -> list[Settlement]:
    """Returns what to do after the commit. A job that may have failed for another's sake is then tried alone."""
    try:
        with transaction.atomic():
            results = jobs[0].function([job.item for job in jobs])
            pairs = zip(jobs, results, strict=True)
            return [partial(job.done.set_result, result) for job, result in pairs]
    except Exception as error:
        if len(jobs) > 1 or (isinstance(error, OperationalError) and not alone):
            return [partial(_retry, job) for job in jobs]
        return [partial(jobs[0].done.set_exception, error)]


def _retry(job: Job) -> None:
    _settle(_commit([job]))
