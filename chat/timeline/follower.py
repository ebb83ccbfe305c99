"""Following one conversation from a cursor, so that what a client holds always equals a fresh load."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from uuid import UUID

from chat.models import Kind, Message, Status
from chat.runtime.background import in_thread
from chat.runtime.broadcast import Alarm, Payload
from chat.timeline import Change, sql
from chat.utils.pacing import Pace

PAGE = 100
BACKLOG = 1000
CHECK_SECONDS = 3.0
LONGEST_REST = 0.04

Deliver = Callable[[Change, str], Awaitable[None]]
"""Takes a change and the message's whole text after it."""


class Follower:
    """`deliver` charges its work to `pace`. A conversation that is costly to follow gets fewer, larger changes."""

    def __init__(self, conversation_id: UUID, after: int, deliver: Deliver, pace: Pace | None = None) -> None:
        self.conversation_id = conversation_id
        self.cursor = after
        self._deliver = deliver
        self._pace = pace or Pace()
        self._is_live = False
        self._published: list[Change] = []
        self._behind = False
        self._texts: dict[str, str] = {}
        self._alarm = Alarm()
        self._lock = asyncio.Lock()

    def hear(self, payload: Payload | None) -> None:
        if payload is None or len(self._published) >= BACKLOG:
            self._published = []
            self._behind = True
        else:
            self._published.append(Change(**payload))
        self._alarm.ring()

    async def run(self) -> None:
        self._is_live = True
        while True:
            await self._alarm.sleep_about(CHECK_SECONDS)
            await self._rest()
            began = time.thread_time()
            await self.step()
            # The more it costs to draw, the longer we let changes gather.
            took = time.thread_time() - began
            if took > 0.002:
                await asyncio.sleep(min(LONGEST_REST, 4 * took))

    async def step(self) -> None:
        async with self._lock:
            published, self._published = self._published, []
            behind, self._behind = self._behind, False
            if behind or not published or not await self._forward(published):
                await self._read()

    async def catch_up(self) -> None:
        async with self._lock:
            await self._read()

    async def _forward(self, published: list[Change]) -> bool:
        """False if a change does not follow from what the client has."""
        changes: list[Change] = []
        expected = self.cursor + 1
        for change in published:
            if change.seq > expected:
                return False
            if change.seq == expected:
                expected += 1
                # Changes that piled up while we were busy go out as one.
                if changes and _continues(changes[-1], change):
                    last = changes.pop()
                    change = replace(change, offset=last.offset, text=last.text + change.text)
                elif changes and _replaces(changes[-1], change):
                    changes.pop()
                changes.append(change)
        for change in changes:
            if change.offset and change.message_id not in self._texts:
                return False
            await self._send(change)
        return True

    async def _read(self) -> None:
        while True:
            page = await in_thread(changes_after, self.conversation_id, self.cursor)
            for change in page:
                await self._send(change)
            if len(page) < PAGE:
                return

    async def _rest(self) -> None:
        """Not while catching up, as the socket's next frames wait for that."""
        if self._is_live and self._pace.rest:
            await asyncio.sleep(self._pace.rest)

    async def _send(self, change: Change) -> None:
        await self._rest()
        before = self._texts.pop(change.message_id, "")
        text = before[: change.offset] + change.text
        if change.status == Status.STREAMING:
            self._texts[change.message_id] = text
        await self._deliver(change, text)
        self.cursor = change.seq


def _continues(last: Change, change: Change) -> bool:
    end = last.offset + len(last.text)
    return change.message_id == last.message_id and end > 0 and change.offset == end


def _replaces(last: Change, change: Change) -> bool:
    return change.message_id == last.message_id and change.kind == Kind.TOOL and not change.offset


def changes_after(conversation_id: UUID, seq: int) -> list[Change]:
    query = "SELECT * FROM chat_message WHERE conversation_id = %s AND seq > %s ORDER BY seq LIMIT %s"
    messages = sql.select(Message, query, conversation_id, seq, PAGE)
    return [Change.of(message) for message in messages]
