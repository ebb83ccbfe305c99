"""An agent's process, and JSON-RPC over its pipes."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from acp.connection import Connection, StreamDirection, StreamEvent
from acp.exceptions import RequestError

from agents.runner.processes import Tree
from agents.runner.protocol import RunnerError

Json = dict[str, Any]
STDERR_KEPT = 4000


class Pipes(asyncio.subprocess.SubprocessStreamProtocol):
    """Keeps only the end of stderr, and sees the exit even while a grandchild holds the pipes open."""

    def __init__(self) -> None:
        loop = asyncio.get_running_loop()
        super().__init__(limit=2**20, loop=loop)
        self.last_words = b""
        self.exited: asyncio.Future[None] = loop.create_future()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        if fd == 2 and isinstance(data, bytes):
            self.last_words = (self.last_words + data)[-STDERR_KEPT:]
        else:
            super().pipe_data_received(fd, data)

    def process_exited(self) -> None:
        super().process_exited()
        self.exited.set_result(None)


class AgentProcess:
    def __init__(self, on_update: Callable[[Json], None], on_request: Callable[[str, Json], Awaitable[Json]]) -> None:
        self.tree = Tree()
        self._on_update, self._on_request = on_update, on_request

    async def start(self, command: list[str], env: dict[str, str], folder: Path) -> None:
        self._name = Path(command[0]).name
        try:
            self._transport, self._pipes = await asyncio.get_running_loop().subprocess_exec(
                Pipes, *command, cwd=folder, env=env | self.tree.env | {"PWD": str(folder)}, start_new_session=True
            )
        except OSError as error:
            cause = "its interpreter is missing" if isinstance(error, FileNotFoundError) else error.strerror
            raise RunnerError(f"The command `{command[0]}` could not start: {cause}.", detail=str(error)) from error
        assert self._pipes.stdin
        self._rpc = Connection(self._handle, self._pipes.stdin, self._pipes.stdout, observers=[self._observe])

    @property
    def exited(self) -> asyncio.Future[None]:
        return self._pipes.exited

    async def call(self, method: str, params: Json) -> Json:
        """Raises RequestError if the agent refuses, and RunnerError if it dies."""
        reply = asyncio.ensure_future(self._rpc.send_request(method, params))
        try:
            await asyncio.wait([reply, self.exited], return_when=asyncio.FIRST_COMPLETED)
            if not reply.done():
                await asyncio.wait([reply], timeout=0.2)  # its answer may still be in the pipe
            if reply.done():
                with suppress(ConnectionError):
                    return result if isinstance(result := reply.result(), dict) else {}
            await asyncio.wait([self.exited], timeout=1)
            raise RunnerError(self._cause_of_death(), detail=self._pipes.last_words.decode(errors="replace").strip())
        finally:
            reply.cancel()

    async def notify(self, method: str, params: Json) -> None:
        with suppress(ConnectionError, TimeoutError):
            await asyncio.wait_for(self._rpc.send_notification(method, params), 1)

    async def end(self) -> None:
        await asyncio.to_thread(self.tree.end)
        with suppress(Exception):  # the pipes of a killed process fail in many ways, and none matters now
            await asyncio.wait_for(self._rpc.close(), 1)
        self._transport.close()
        await asyncio.wait([self.exited], timeout=1)

    def _cause_of_death(self) -> str:
        code = self._transport.get_returncode()
        if code is None:
            return f"`{self._name}` closed its output."
        return (
            f"`{self._name}` was killed by signal {-code}." if code < 0 else f"`{self._name}` exited with code {code}."
        )

    def _observe(self, event: StreamEvent) -> None:
        # The SDK handles each notification in its own task; only an observer sees them in order.
        if event.direction is StreamDirection.INCOMING and event.message.get("method") == "session/update":
            self._on_update(event.message["params"]["update"])

    async def _handle(self, method: str, params: Any, is_notification: bool) -> Json | None:
        if is_notification:
            return None
        if method not in ("session/request_permission", "elicitation/create"):
            raise RequestError.method_not_found(method)
        return await self._on_request(method, params)
