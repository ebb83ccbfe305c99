"""ACP updates during one turn, as the hub's events."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from agents.runner.acp_client.process import Json
from agents.runner.acp_client.tool_calls import ToolCallState
from agents.runner.protocol import PlanEntry, ToolCall, Usage
from agents.runner.truncation import clip

CHUNK_LIMIT = 100_000
TELLING_SECONDS = 5.0
CHUNKS = {"agent_message_chunk": "text", "agent_thought_chunk": "thought", "user_message_chunk": "user_text"}


class Transcript:
    def __init__(self, emit: Callable[[str, Any], None], *, replay: bool = False) -> None:
        self._emit, self._replay = emit, replay
        self._calls: dict[str, ToolCallState] = {}
        self._plan_calls: set[str] = set()
        self._message_id: object = None

    def add(self, update: Json) -> None:
        match kind := update.get("sessionUpdate"):
            case "user_message_chunk" if not self._replay:
                pass
            case _ if kind in CHUNKS:
                self._chunk(CHUNKS[kind], update)
            case "tool_call" | "tool_call_update":
                self._tool_call(update)
            case "plan":
                self._plan(update.get("entries") or [])
            case "usage_update":
                cost = update.get("cost") or {}
                usage = Usage(used=update["used"], size=update["size"], cost=cost.get("amount"))
                self._emit("usage", usage.dump() | {"currency": cost.get("currency", "")})

    def merged(self, update: Json) -> ToolCall:
        """The call with all that is known of it: a request for permission may leave out the diff."""
        return self._state(update).merge(update)

    async def is_fully_told(self, update: Json) -> bool:
        """Waits a little, as OpenCode may ask about a command before it tells the folder."""
        state = self._state(update)
        state.merge(update)
        with suppress(TimeoutError):
            await asyncio.wait_for(state.claims.complete.wait(), TELLING_SECONDS)
        return state.claims.complete.is_set()

    def _state(self, update: Json) -> ToolCallState:
        call_id = str(update["toolCallId"])
        return self._calls.setdefault(call_id, ToolCallState(call_id))

    def _chunk(self, event: str, update: Json) -> None:
        content = update.get("content") or {}
        text = content.get("text") if content.get("type") == "text" else f"[{content.get('type')}]"
        if (message_id := update.get("messageId")) != self._message_id:
            if self._message_id and message_id:
                self._emit("break", None)
            self._message_id = message_id
        if text:
            self._emit(event, clip(str(text), CHUNK_LIMIT))

    def _tool_call(self, update: Json) -> None:
        raw = update.get("rawInput")
        # OpenCode sends its to-do list as a tool call.
        if update.get("title") == "todowrite":
            self._plan_calls.add(update["toolCallId"])
        if isinstance(raw, dict) and isinstance(raw.get("todos"), list):
            self._plan(raw["todos"])
        if update["toolCallId"] not in self._plan_calls:
            self._emit("tool_call", self.merged(update).dump())

    def _plan(self, entries: list[Json]) -> None:
        steps = [
            PlanEntry(content=str(entry.get("content") or entry.get("description"))[:500], status=str(entry["status"]))
            for entry in entries[:100]
        ]
        self._emit("plan", [step.dump() for step in steps])
