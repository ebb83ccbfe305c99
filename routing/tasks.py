import asyncio
import threading
from collections.abc import Coroutine
from functools import cache
from typing import Any
from uuid import UUID

from celery import shared_task

from routing import exchanges, voice_notes
from routing.answering import answer


@shared_task(name="answer_conversation")
def answer_conversation(conversation_id: str) -> None:
    if exchange := exchanges.claim_next(UUID(conversation_id)):
        _run(answer(exchange))


@shared_task(name="transcribe_note")
def transcribe_note(message_id: str) -> None:
    if exchange := voice_notes.transcribe(UUID(message_id)):
        _run(answer(exchange))


def _run(job: Coroutine[Any, Any, None]) -> None:
    asyncio.run_coroutine_threadsafe(job, _loop()).result()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """Shared by the worker's threads, so that the connection to the model stays open between turns."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="replies", daemon=True).start()
    return loop
