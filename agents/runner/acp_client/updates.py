"""ACP updates during one turn, as the hub's events."""

import asyncio
from contextlib import suppress
from hashlib import sha256

from agents.runner.acp_client.images import Images
from agents.runner.acp_client.process import Json
from agents.runner.acp_client.tool_calls import ToolCallState
from agents.runner.protocol import PlanEntry, ToolCall, Usage, events
from agents.runner.truncation import clip

CHUNK_LIMIT = 100_000
TELLING_SECONDS = 5.0
LONGEST_ID = 500


class Transcript:
    def __init__(self, emit: events.Emit, *, replay: bool = False) -> None:
        self._emit = emit
        self._replay = replay
        self._calls: dict[str, ToolCallState] = {}
        self._images = Images()
        self._plan_calls: set[str] = set()
        self._message_id: object = None
        self._last_usage = Usage()

    def add(self, update: Json) -> None:
        match update.get("sessionUpdate"):
            case "agent_message_chunk":
                self._chunk(events.Text, update)
            case "agent_thought_chunk":
                self._chunk(events.Thought, update)
            case "user_message_chunk" if self._replay:
                self._chunk(events.UserText, update)
            case "tool_call" | "tool_call_update":
                self._tool_call(update)
            case "plan":
                self._plan(update.get("entries") or [])
            case "usage_update":
                self._usage(update)

    def add_tokens(self, tokens: int) -> None:
        """With the last report's figures, as the outbox lets one report replace the one before."""
        if tokens:
            self._report(events.UsageChanged(self._last_usage.model_copy(update={"tokens": tokens})))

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
        if len(call_id) > LONGEST_ID:
            call_id = sha256(call_id.encode(errors="replace")).hexdigest()
        return self._calls.setdefault(call_id, ToolCallState(call_id))

    def _chunk(self, kind: type[events.Chunk], update: Json) -> None:
        content = update.get("content") or {}
        text = content.get("text") if content.get("type") == "text" else f"[{content.get('type')}]"
        message_id = update.get("messageId")
        if message_id and self._message_id and message_id != self._message_id:
            self._report(events.Break())
        self._message_id = message_id
        if text:
            self._report(kind(clip(str(text), CHUNK_LIMIT)))

    def _tool_call(self, update: Json) -> None:
        raw = update.get("rawInput")
        # OpenCode sends its to-do list as a tool call.
        if update.get("title") == "todowrite":
            self._plan_calls.add(update["toolCallId"])
        if isinstance(raw, dict) and isinstance(raw.get("todos"), list):
            self._plan(raw["todos"])
        if update["toolCallId"] not in self._plan_calls:
            call = self.merged(update)
            self._report(events.ToolUse(call))
            for image in self._images.new_in(call.id, update):
                self._report(events.ToolShowed(image))

    def _plan(self, entries: list[Json]) -> None:
        self._report(events.Plan([_plan_entry(entry) for entry in entries[:100]]))

    def _usage(self, update: Json) -> None:
        cost = update.get("cost") or {}
        self._last_usage = Usage(
            used=update["used"],
            size=update["size"],
            cost=cost.get("amount"),
            currency=cost.get("currency", ""),
        )
        self._report(events.UsageChanged(self._last_usage))

    def _report(self, payload: events.AnyPayload) -> None:
        payload.send(self._emit)


def _plan_entry(entry: Json) -> PlanEntry:
    text = str(entry.get("content") or entry.get("description"))
    return PlanEntry(content=text[:500], status=str(entry["status"])[:100])
