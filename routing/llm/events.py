"""The JSON objects in a streamed answer.

A failing service often leaves the event-stream format, and writes bare JSON, an `error:` line or a
web page, also after a status of 200. A parser drops those, and with them the reason, so we look again.
"""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import suppress
from typing import Any

import httpx2

from routing.llm.model import Json

DONE: Json = {"done": "[DONE]"}
FIELD = re.compile(rb"(?!error:)[\w-]*:")
DRAIN_SECONDS = 0.1


async def events_in(response: httpx2.Response) -> AsyncGenerator[Json, None]:
    """Whatever is no part of a reply comes as the value of `error`."""
    received = bytearray()
    has_ended = False

    async def chunks() -> AsyncIterator[bytes]:
        nonlocal has_ended
        async for chunk in response.aiter_bytes():
            received.extend(chunk)
            yield chunk
        has_ended = True
        yield b"\n\n"  # some servers leave their last event open

    # Not every server labels its stream.
    headers = {"Content-Type": "text/event-stream; charset=utf-8-sig"}
    relabelled = httpx2.Response(200, headers=headers, content=chunks(), request=response.request)
    events = aiter(httpx2.EventSource(relabelled))
    is_done = False
    async for event in events:
        data = _parsed(event.data)
        if event.data.strip() == "[DONE]":
            is_done = True
            break
        if isinstance(data, dict) and event.event != "error":
            yield data
        elif data and not (has_ended and isinstance(data, str)):  # else it was cut in half, and says nothing
            yield {"error": data}
    stray = _parsed(_outside_events(received))
    if stray:
        is_whole_reply = isinstance(stray, dict) and "choices" in stray
        yield stray if is_whole_reply else {"error": stray}
    if is_done:
        yield DONE
        await _drain(events)


def _outside_events(received: bytearray) -> str:
    lines = received.removeprefix(b"\xef\xbb\xbf").splitlines()
    stray = [line.removeprefix(b"error:") for line in lines if not FIELD.match(line)]
    return b"\n".join(stray).decode(errors="replace")


async def _drain(events: AsyncIterator[object]) -> None:
    """Only a connection that was read to its end is used again."""
    with suppress(TimeoutError, httpx2.HTTPError):
        async with asyncio.timeout(DRAIN_SECONDS):
            async for _ in events:
                pass


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text.strip()
