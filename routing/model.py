"""The orchestrator's model, at any OpenAI-compatible chat endpoint."""

import asyncio
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from django.conf import settings

from chat.errors import Refused
from chat.models import Preferences

if TYPE_CHECKING:
    from openai import AsyncOpenAI

Json = dict[str, Any]
DEFAULT_MODEL = "gpt-6-luna"
LONGEST_REPLY = 50_000


@dataclass(frozen=True)
class Model:
    name: str
    url: str = ""
    key: str = field(default="", repr=False)
    small: bool = False

    @property
    def is_agent(self) -> bool:
        return self.name.startswith("agent:")

    @property
    def agent(self) -> str:
        return self.name.removeprefix("agent:")

    @classmethod
    def of(cls, preferences: Preferences) -> "Model | None":
        """The settings page outranks the environment."""
        name = preferences.model_name or settings.MODEL or (DEFAULT_MODEL if settings.MODEL_KEY else "none")
        if name.lower() == "none":
            return None
        url = preferences.model_url or settings.MODEL_URL
        # The server's key goes only to the server's address.
        key = preferences.model_key or (settings.MODEL_KEY if url == settings.MODEL_URL else "")
        return cls(name, url, key, preferences.model_is_small)


@dataclass
class ToolRequest:
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra: Json = field(default_factory=dict)  # some services need their own fields back


class Completion:
    """One step of the model. It starts at once, and what it has written waits here until it is read."""

    def __init__(self, model: Model, messages: list[Json], tools: list[Json]) -> None:
        self.messages, self.text = messages, ""
        self.calls: list[ToolRequest] = []
        self._by_index: dict[int | None, ToolRequest] = {}
        self._grown = asyncio.Event()
        self._task = asyncio.create_task(self._run(model, tools))
        self._task.add_done_callback(self._finished)

    def cancel(self) -> None:
        self._task.cancel()

    async def pieces(self) -> AsyncIterator[str]:
        """Everything that is new since the last piece. Raises Refused if the model fails."""
        sent = 0
        while sent < len(self.text) or not self._task.done():
            if sent == len(self.text):
                await self._grown.wait()
            else:
                piece, sent = self.text[sent:], len(self.text)
                yield piece
        self._task.result()

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._grown.set()
        if not task.cancelled():
            task.exception()  # a head start that is dropped is never read

    async def _run(self, model: Model, tools: list[Json]) -> None:
        client = await asyncio.to_thread(_client, model.url, model.key, asyncio.get_running_loop())
        request: Json = {"model": model.name, "messages": self.messages, "stream": True}
        try:
            async with await client.chat.completions.create(**request, **({"tools": tools} if tools else {})) as stream:  # type: ignore[call-overload]
                async for chunk in stream:
                    for choice in (chunk.choices or [])[:1]:
                        self._take(choice.delta)
                    if len(self.text) + sum(len(call.arguments) for call in self.calls) > LONGEST_REPLY:
                        raise Refused("The model's reply did not end.", code="model_failed")
        except Refused:
            raise
        except Exception as error:
            raise Refused(_explain(error, model), code="model_failed") from error
        self.calls = [call for call in self.calls if call.name]
        for call in self.calls:
            call.id = call.id or f"call_{uuid4().hex[:12]}"

    def _take(self, delta: Any) -> None:
        for part in getattr(delta, "tool_calls", None) or []:
            # Some services number every call 0, or not at all; a new id is then the only sign of a new call.
            call = self._by_index.get(part.index)
            if not call or (part.id and part.id != call.id):
                self.calls.append(call := ToolRequest(part.id or ""))
                self._by_index[part.index] = call
            call.extra |= part.model_extra or {}
            if part.function:
                call.name = part.function.name or call.name
                call.arguments += part.function.arguments or ""
        if text := getattr(delta, "content", None):
            self.text += text
            self._grown.set()
            self._grown = asyncio.Event()


async def try_model(model: Model) -> str:
    began, completion = time.monotonic(), Completion(model, [{"role": "user", "content": "Reply with OK."}], [])
    try:
        async for _ in completion.pieces():
            return f"{model.name} answered in {(time.monotonic() - began) * 1000:.0f} ms."
    finally:
        completion.cancel()
    raise Refused(f"{model.name} sent no text. Check that the address is that of a chat endpoint, such as …/v1.")


def load_client() -> None:
    """Importing the package takes a second, which the first message should not pay."""
    import_module("openai.resources.chat")


@lru_cache(16)
def _client(url: str, key: str, loop: asyncio.AbstractEventLoop) -> "AsyncOpenAI":
    from openai import AsyncOpenAI

    load_client()
    address = url or "https://api.openai.com/v1"
    return AsyncOpenAI(base_url=address, api_key=key or "none", timeout=settings.MODEL_SECONDS, max_retries=0)


def _explain(error: Exception, model: Model) -> str:
    status = getattr(error, "status_code", None)
    if status in (401, 403):
        cause = "refused the key. Check it in Settings"
    elif status == 429:
        cause = "is rate-limited, or out of credit. Try again in a moment"
    elif status == 404:
        cause = f"“{model.name}” was not found at that address. Check both in Settings"
    elif status:
        body = getattr(error, "body", None)
        detail = str(body.get("message", "") if isinstance(body, dict) else "")[:200].rstrip(".")
        cause = f"answered with error {status}" + (f": {detail.replace(model.key or '…', '…')}" if detail else "")
    elif "Timeout" in type(error).__name__:
        cause = f"did not answer in {settings.MODEL_SECONDS} s"
    else:
        cause = "could not be reached, or broke off. Check its address in Settings"
    return f"The model {cause}. Instant commands still work."
