"""The JSON objects in a streamed answer.

A failing service often leaves the event-stream format, and writes bare JSON, an `error:` line or a
web page, also after a status of 200. Event-stream libraries drop those, and with them the reason.
"""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import suppress

import httpx2

from routing.llm.model import Json

DONE: Json = {"done": "[DONE]"}
NOT_DATA = (":", "event:", "id:", "retry:")
LONGEST_EVENT = 2_000_000
DRAIN_SECONDS = 0.1


async def events_in(response: httpx2.Response) -> AsyncGenerator[Json, None]:
    """Whatever is not a JSON object comes as the value of `error`."""
    lines, stray = _lines(response), ""
    async for line in lines:
        if line.startswith("data:"):
            data = line.removeprefix("data:").strip()
            if data == "[DONE]" and stray.strip():
                break
            if data == "[DONE]":
                yield DONE
                await _drain(lines)
                return
            if data:
                yield _object(data)
        elif not line.startswith(NOT_DATA):
            stray += line.removeprefix("error:") + "\n"
            if len(stray) > LONGEST_EVENT:
                break
    if stray.strip():
        yield _object(stray)


async def _lines(response: httpx2.Response) -> AsyncIterator[str]:
    # The client's own lines also end at separators that JSON allows inside a string.
    rest = ""
    async for text in response.aiter_text():
        *whole, rest = (rest + text).split("\n")
        for line in whole:
            yield line
        if len(rest) > LONGEST_EVENT:
            break
    # An event that is cut in half says nothing, and the reply then shows as broken off.
    if not rest.startswith("data:") or rest.rstrip().endswith(("}", "[DONE]")):
        yield rest


async def _drain(lines: AsyncIterator[str]) -> None:
    """Only a connection that was read to its end is used again."""
    with suppress(TimeoutError, httpx2.HTTPError):
        async with asyncio.timeout(DRAIN_SECONDS):
            async for _ in lines:
                pass


def _object(text: str) -> Json:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = text
    return value if isinstance(value, dict) else {"error": value}
