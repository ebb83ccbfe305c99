"""asyncio tasks that belong to someone. The event loop itself keeps only a weak reference to a task."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any, TypeVar

logger = logging.getLogger(__name__)
T = TypeVar("T")


class Tasks:
    """Background tasks with an owner that ends them, and whose failures are logged."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def spawn(self, job: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(job)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def wait(self) -> None:
        await asyncio.gather(*self._others(), return_exceptions=True)

    async def cancel(self) -> None:
        for task in self._others():
            task.cancel()
        await self.wait()

    def _others(self) -> set[asyncio.Task[Any]]:
        """One of the tasks may itself be the caller."""
        return self._running - {asyncio.current_task()}

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and task.exception():
            logger.error("A background task failed", exc_info=task.exception())
