"""daphne reads a socket however far behind we are, and buffers for a client that does not read. Here both stop."""

import asyncio
import time
from collections import deque
from functools import partial
from typing import Any

from daphne.ws_protocol import WebSocketFactory, WebSocketProtocol

UNREAD_BYTES = 2 * 2**20
STALLED_SECONDS = 30
UNHANDLED_BYTES = 2 * 2**20
FRAME_OVERHEAD = 400  # what a waiting frame costs us besides its text, so that empty ones count too
UNREAD_PONGS = 1000


class PacedSocket(WebSocketProtocol):
    """While frames wait for the consumer, the next ones stay with the client, and none is lost."""

    def __init__(self) -> None:
        super().__init__()
        self._sizes: deque[int] = deque()
        self._unhandled = 0
        self._unread_pongs = 0
        self._is_paused = False

    def onMessage(self, payload: bytes, isBinary: bool) -> None:
        super().onMessage(payload, isBinary)
        self._sizes.append(len(payload) + FRAME_OVERHEAD)
        self._unhandled += self._sizes[-1]
        if self._is_behind() and not self._is_paused:
            self._is_paused = True
            self.transport.pauseProducing()
            self._resume_when_caught_up()

    def onPing(self, payload: bytes) -> None:
        """The protocol's own pings never reach the consumer, so their answers could pile up past it."""
        if unread_bytes(self.transport) > UNREAD_BYTES:
            self._unread_pongs += 1
        else:
            self._unread_pongs = 0
        if self._unread_pongs > UNREAD_PONGS:
            self.dropConnection(abort=True)
        else:
            super().onPing(payload)

    def _is_behind(self) -> bool:
        while len(self._sizes) > self.application_queue.qsize():
            self._unhandled -= self._sizes.popleft()
        return self._unhandled > UNHANDLED_BYTES

    def _resume_when_caught_up(self) -> None:
        if self.state == self.STATE_CLOSED:
            return
        if self._is_behind():
            asyncio.get_running_loop().call_later(0.01, self._resume_when_caught_up)
        else:
            self._is_paused = False
            self.transport.resumeProducing()


class PacedFactory(WebSocketFactory):
    protocol = PacedSocket


def transport_of(send: Any) -> Any:
    """None without daphne, whose `send` is a handler that is bound to the connection."""
    return send.args[0].transport if isinstance(send, partial) else None


def unread_bytes(transport: Any) -> int:
    while transport and not hasattr(transport, "dataBuffer"):
        transport = getattr(transport, "transport", None)  # under TLS
    if not (transport and transport.connected):
        return 0
    return len(transport.dataBuffer) - transport.offset + transport._tempDataLen


async def send_when_read(send: Any, message: dict[str, Any]) -> None:
    """Waits for a client that does not read, and then hangs up."""
    transport = transport_of(send)
    deadline = time.monotonic() + STALLED_SECONDS
    while unread_bytes(transport) > UNREAD_BYTES:
        if time.monotonic() > deadline:
            transport.abortConnection()
            return
        await asyncio.sleep(0.05)
    await send(message)
