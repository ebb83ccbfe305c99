"""An agent's process, and JSON-RPC over its pipes."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from acp.connection import Connection
from acp.exceptions import RequestError

from agents.runner.processes import Tree
from agents.runner.protocol import RunnerError

logger = logging.getLogger(__name__)

Json = dict[str, Any]
STDERR_KEPT = 4000
LONGEST_LINE = 100 * 2**20
CLAUDE_MESSAGE = "_claude/sdkMessage"  # passed on as an update of this kind, to keep its place among them


def nested(value: Any, *keys: str) -> Any:
    """What lies under these keys, or None. An agent may leave out any level, or send null for it."""
    for key in keys:
        value = (value or {}).get(key)
    return value


class Pipes(asyncio.SubprocessProtocol):
    """The transport under the SDK's connection.

    Updates are handled here as they are read: the SDK would give each a task of its own, which is slow and loses
    their order. Only the end of stderr is kept, and the exit is seen even while a grandchild holds the pipes open.
    """

    def __init__(self, on_update: Callable[[Json], None]) -> None:
        self.last_words = b""
        self.exited: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._on_update = on_update
        self._unfinished = bytearray()
        self._messages: asyncio.Queue[Json | None] = asyncio.Queue()

    def connection_made(self, transport: Any) -> None:
        self._stdin = transport.get_pipe_transport(0)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self.last_words = (self.last_words + data)[-STDERR_KEPT:]
            return
        self._unfinished += data
        if b"\n" in data:
            *lines, self._unfinished = self._unfinished.split(b"\n")
            for line in lines:
                self._read(line)
        elif len(self._unfinished) > LONGEST_LINE:
            self._unfinished.clear()

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self._messages.put_nowait(None)

    def process_exited(self) -> None:
        self.exited.set_result(None)

    async def send(self, message: Json) -> None:
        if self._stdin.is_closing():
            raise ConnectionError("The agent's input is closed")
        self._stdin.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> Json | None:
        return await self._messages.get()

    async def close(self) -> None:
        self._stdin.close()

    def _read(self, line: bytearray) -> None:
        try:
            message = json.loads(line.decode(errors="replace"))
            if message.get("method") == "session/update":
                self._on_update(message["params"]["update"])
            elif message.get("method") == CLAUDE_MESSAGE:
                self._on_update({"sessionUpdate": CLAUDE_MESSAGE, "message": message["params"]["message"]})
            else:
                self._messages.put_nowait(message)
        except Exception as error:
            # Agents print all sorts of things, and one line that makes no sense must not end a turn.
            logger.info("Skipped a line from an agent: %r", error)


class AgentProcess:
    def __init__(self, on_update: Callable[[Json], None], on_request: Callable[[str, Json], Awaitable[Json]]) -> None:
        self.tree = Tree()
        self._on_update = on_update
        self._on_request = on_request

    async def start(self, command: list[str], env: dict[str, str], folder: Path) -> None:
        self._name = Path(command[0]).name
        try:
            self._transport, self._pipes = await asyncio.get_running_loop().subprocess_exec(
                lambda: Pipes(self._on_update),
                *command,
                cwd=folder,
                env=env | self.tree.env | {"PWD": str(folder)},
                start_new_session=True,
            )
        except OSError as error:
            cause = "its interpreter is missing" if isinstance(error, FileNotFoundError) else error.strerror
            raise RunnerError(f"The command `{command[0]}` could not start: {cause}.", detail=str(error)) from error
        self._rpc = Connection(self._handle, self._pipes)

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
                    result = reply.result()
                    return result if isinstance(result, dict) else {}
            await asyncio.wait([self.exited], timeout=1)
            stderr = self._pipes.last_words.decode(errors="replace").strip()
            raise RunnerError(self._cause_of_death(), detail=stderr)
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
        if code < 0:
            return f"`{self._name}` was killed by signal {-code}."
        return f"`{self._name}` exited with code {code}."

    async def _handle(self, method: str, params: Any, is_notification: bool) -> Json | None:
        if is_notification:
            return None
        if method not in ("session/request_permission", "elicitation/create"):
            raise RequestError.method_not_found(method)
        return await self._on_request(method, params)
