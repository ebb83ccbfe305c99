"""Refusing a request's body while it arrives. daphne takes all of it before Django, or any sign-in check, sees it."""

import json
from typing import Any

from daphne.http_protocol import HTTPFactory, WebRequest
from django.conf import settings

from chat.errors import Refused
from voicedev.server.back_pressure import unread_bytes

# Hanging up on a client that is still sending would cost it our answer, so it is ignored for a while first.
LINGER_SECONDS = 30
UNREAD_ANSWER_BYTES = 2**16


class LimitedRequest(WebRequest):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # Twisted would parse a form for nobody, at many times its size.
        super().__init__(*args, **kwargs, parsePOSTFormSubmission=False)
        self._arrived = 0
        self._hanging_up: Any = None

    def gotLength(self, length: int | None) -> None:
        if (length or 0) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            self.requestHeaders.removeHeader(b"Expect")  # or Twisted invites the body all the same
            self._refuse()
        else:
            super().gotLength(length)

    def handleContentChunk(self, data: bytes) -> None:
        if self._hanging_up:
            return
        self._arrived += len(data)
        if self._arrived > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            self._refuse()
        else:
            super().handleContentChunk(data)

    def requestReceived(self, command: bytes, path: bytes, version: bytes) -> None:
        if unread_bytes(self.transport) > UNREAD_ANSWER_BYTES:
            # Twisted would go on answering into its buffer. Only a client that asks ahead of reading gets here.
            self.transport.abortConnection()
        elif not self._hanging_up:
            super().requestReceived(command, path, version)

    def connectionLost(self, reason: object) -> None:
        if self._hanging_up and self._hanging_up.active():
            self._hanging_up.cancel()
        super().connectionLost(reason)

    def _refuse(self) -> None:
        message = f"The request's body is larger than {settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20} MB."
        body = json.dumps({"error": Refused(message, code="bad_request").as_json()}).encode()
        headers = [
            (b"Content-Type", b"application/json"),
            (b"Content-Length", b"%d" % len(body)),
            (b"Connection", b"close"),
        ]
        self.channel.writeHeaders(b"HTTP/1.1", b"400", b"Bad Request", headers)
        self.channel.write(body)
        self.channel.dataReceived = lambda data: None
        self._hanging_up = self.channel.callLater(LINGER_SECONDS, self.transport.abortConnection)


class LimitedFactory(HTTPFactory):
    def buildProtocol(self, addr: object) -> Any:
        protocol = super().buildProtocol(addr)
        protocol.requestFactory = LimitedRequest
        return protocol

    def acceptableProtocols(self) -> list[bytes]:
        """daphne adds HTTP/2 wherever `h2` happens to be installed, and our refusal is written in HTTP/1.1."""
        return [b"http/1.1"]
