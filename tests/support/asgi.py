"""HTTP and sockets to the ASGI application in this process, for tests that are not themselves async."""

import asyncio
import threading
from urllib.parse import urlsplit

import httpx
from channels.testing import WebsocketCommunicator

from tests.support.client import Refusal
from tests.support.waiting import PATIENCE
from voicedev.asgi import application


class Server:
    """An event loop on a thread of its own, as daphne has."""

    def __init__(self):
        self.loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self.loop.run_forever, name="web", daemon=True)
        self._thread.start()

    def run(self, job):
        return asyncio.run_coroutine_threadsafe(job, self.loop).result()

    def stop(self):
        self.run(cancel_other_tasks())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()


async def cancel_other_tasks():
    while others := asyncio.all_tasks() - {asyncio.current_task()}:
        for task in others:
            task.cancel()
        await asyncio.wait(others, timeout=PATIENCE)


class Transport(httpx.BaseTransport):
    def __init__(self, server):
        self._server = server

    def handle_request(self, request):
        request.read()
        return self._server.run(self._handle(request))

    async def _handle(self, request):
        response = await httpx.ASGITransport(application).handle_async_request(request)
        body = b"".join([part async for part in response.aiter_raw()])
        return httpx.Response(response.status_code, headers=response.headers, stream=httpx.ByteStream(body))


class Connection:
    """Channels' communicator, with the methods of a `websockets` connection that `Socket` uses."""

    def __init__(self, server, url, headers):
        self._server = server
        self.close_code = None
        headers = {"Host": urlsplit(url).netloc} | headers
        pairs = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
        self._communicator = WebsocketCommunicator(application, "/ws/", pairs)
        self._tell("connect")
        if self._next()["type"] != "websocket.accept":
            raise Refusal

    def __iter__(self):
        while (message := self._next())["type"] == "websocket.send":
            yield message["text"]
        self.close_code = message.get("code")
        self._tell("disconnect", code=self.close_code)

    def send(self, data):
        if not self.close_code:
            self._tell("receive", **{"text" if isinstance(data, str) else "bytes": data})

    def close(self):
        if not self.close_code:
            self._server.run(self._hang_up())

    def _tell(self, event, **fields):
        self._server.run(self._communicator.send_input({"type": f"websocket.{event}", **fields}))

    def _next(self):
        # `receive_output` would keep all threads from giving back their database connections while it waits.
        return self._server.run(self._communicator.output_queue.get())

    async def _hang_up(self):
        await self._communicator.send_input({"type": "websocket.disconnect", "code": 1000})
        await self._communicator.output_queue.put({"type": "websocket.close", "code": 1000})
        await self._communicator.future
