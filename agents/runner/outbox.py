"""A driver's events on their way to the hub: in order, merged while they wait, and sent again until accepted."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection
from itertools import takewhile
from typing import Any

from agents.runner.protocol import STREAMED, Event, EventType

logger = logging.getLogger(__name__)

Post = Callable[[list[Event]], Awaitable[Collection[str]]]
"""Stores events and returns the ids of work that has ended."""

MERGED_TEXT = 50_000
BATCH = 100
APPENDED = (EventType.TEXT, EventType.THOUGHT, EventType.USER_TEXT)
REPLACED = (EventType.PLAN, EventType.USAGE, EventType.PROGRESS)


class Outbox:
    def __init__(self, post: Post, on_ended: Callable[[str], None]) -> None:
        self._post = post
        self._on_ended = on_ended
        self._waiting: list[Event] = []
        self._sender: asyncio.Task[None] | None = None

    def put(self, work_id: str, type: str, content: Any = None) -> None:
        last = self._waiting[-1] if self._waiting else None
        if last and (last.work_id, last.type) == (work_id, type) and _merge(last, content):
            return
        self._waiting.append(Event(work_id=work_id, type=type, content=content))
        if not self._sender or self._sender.done():
            self._sender = asyncio.create_task(self._send())

    async def flush(self) -> None:
        while self._sender and not self._sender.done():
            await asyncio.wait([self._sender])

    async def _send(self) -> None:
        while self._waiting:
            # Text goes ahead by itself, as the hub stores it much faster than what follows it.
            oldest = self._waiting[:BATCH]
            leading_text = list(takewhile(lambda event: event.type in STREAMED, oldest))
            batch = leading_text or oldest
            del self._waiting[: len(batch)]
            for work_id in await self._deliver(batch):
                self._on_ended(work_id)

    async def _deliver(self, batch: list[Event]) -> Collection[str]:
        while True:
            try:
                return await self._post(batch)
            except Exception:
                logger.exception("The hub did not take %d events; trying again", len(batch))
                await asyncio.sleep(1)


def _merge(event: Event, content: Any) -> bool:
    """Takes later content of the same type into a waiting event. False if it needs an event of its own."""
    if event.type in APPENDED and len(event.content) + len(content) < MERGED_TEXT:
        event.content += content
        return True
    is_same_call = event.type == EventType.TOOL_CALL and event.content["id"] == content["id"]
    if is_same_call or event.type in REPLACED:
        event.content = content
        return True
    return False
