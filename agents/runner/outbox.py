"""A driver's events on their way to the hub: in order, merged while they wait, and sent again until accepted."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection
from itertools import takewhile
from typing import Any

from agents.runner.protocol import STREAMED, Event

logger = logging.getLogger(__name__)

Post = Callable[[list[Event]], Awaitable[Collection[str]]]
"""Stores events and returns the ids of work that has ended."""

MERGED_TEXT = 50_000
BATCH = 100


class Outbox:
    def __init__(self, post: Post, on_ended: Callable[[str], None]) -> None:
        self._post, self._on_ended = post, on_ended
        self._waiting: list[Event] = []
        self._sender: asyncio.Task[None] | None = None

    def put(self, work_id: str, type: str, content: Any = None) -> None:
        last = self._waiting[-1] if self._waiting else None
        if last and (last.work_id, last.type) == (work_id, type):
            if type in ("text", "thought", "user_text") and len(last.content) + len(content) < MERGED_TEXT:
                last.content += content
                return
            if type in ("plan", "usage", "progress") or (type == "tool_call" and last.content["id"] == content["id"]):
                last.content = content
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
            size = len(list(takewhile(lambda event: event.type in STREAMED, self._waiting[:BATCH]))) or BATCH
            batch, self._waiting = self._waiting[:size], self._waiting[size:]
            for work_id in await self._deliver(batch):
                self._on_ended(work_id)

    async def _deliver(self, batch: list[Event]) -> Collection[str]:
        while True:
            try:
                return await self._post(batch)
            except Exception:
                logger.exception("The hub did not take %d events; trying again", len(batch))
                await asyncio.sleep(1)
