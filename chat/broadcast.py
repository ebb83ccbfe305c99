"""Telling other processes that something was committed.

A broadcast is a shortcut, never the record: it may be lost, so whoever listens also reads the database on a slow
timer. Each process holds one subscription per channel and hands payloads to its own listeners by key.
"""

import asyncio
import json
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import redis
from django.conf import settings
from django.db import transaction
from redis.backoff import NoBackoff
from redis.retry import Retry

logger = logging.getLogger(__name__)

Payload = dict[str, Any]
Listener = Callable[[Payload | None], object]
"""Called with None when something may have been missed."""


@cache
def broker() -> redis.Redis:
    return redis.Redis.from_url(
        settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2, retry=Retry(NoBackoff(), 1)
    )


class Channel:
    def __init__(self, name: str) -> None:
        self._name = f"voicedev.{name}"
        self._listeners: dict[str, tuple[Listener, ...]] = {}
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    def publish(self, key: object, payload: Payload | None = None) -> None:
        """Leaves after the commit, if there is a transaction."""
        packet = json.dumps([str(key), payload or {}])

        def send() -> None:
            with suppress(redis.RedisError, OSError):
                broker().publish(self._name, packet)

        transaction.on_commit(send)

    @contextmanager
    def listening(self, key: object, listener: Listener) -> Iterator[None]:
        """Calls the listener on the running event loop."""
        loop, name = asyncio.get_running_loop(), str(key)

        def relay(payload: Payload | None) -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(listener, payload)

        with self._lock:
            self._listeners[name] = (*self._listeners.get(name, ()), relay)
            if not self._thread:
                self._thread = threading.Thread(target=self._receive, name=self._name, daemon=True)
                self._thread.start()
        try:
            yield
        finally:
            with self._lock:
                if others := tuple(other for other in self._listeners.pop(name) if other is not relay):
                    self._listeners[name] = others

    def _receive(self) -> None:
        while True:
            try:
                with broker().pubsub() as subscription:
                    subscription.subscribe(self._name)
                    while True:
                        if message := subscription.get_message(timeout=30):
                            self._deliver(message)
            except (redis.RedisError, OSError) as error:
                logger.debug("Lost the broker: %s", error)
                time.sleep(0.25)

    def _deliver(self, message: Payload) -> None:
        key, payload = json.loads(message["data"]) if message["type"] == "message" else (None, None)
        with self._lock:
            groups = [self._listeners.get(key, ())] if key else list(self._listeners.values())
        for listeners in groups:
            for listener in listeners:
                listener(payload)


class Alarm:
    """A sleep that a broadcast cuts short."""

    def __init__(self) -> None:
        self._rung = asyncio.Event()

    def ring(self, payload: object = None) -> None:
        self._rung.set()

    async def sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._rung.wait()
        self._rung.clear()


CHANGES = Channel("changes")  # keyed by conversation
USERS = Channel("users")  # keyed by user: agents' states, notices, calls
