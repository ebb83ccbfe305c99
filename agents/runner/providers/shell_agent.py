"""The built-in `shell` provider: an ACP agent that runs the command it is given, after permission."""

import asyncio
import codecs
import os
import re
import shutil
import signal
import uuid
from contextlib import suppress
from typing import Any

from acp.connection import Connection
from acp.exceptions import RequestError
from acp.stdio import stdio_streams

Json = dict[str, Any]
REPLY_TAIL = 1500
BUILTINS = {"cd", "for", "while", "until", "if", "case", "export", "exit", "set", "type", "command", "source", "exec"}
OPTIONS = [
    {"optionId": "allow", "name": "Run", "kind": "allow_once"},
    {"optionId": "reject", "name": "Don't run", "kind": "reject_once"},
]


class ShellAgent:
    rpc: Connection

    def __init__(self) -> None:
        self.running: asyncio.Task[None] | None = None

    async def handle(self, method: str, params: Any, is_notification: bool) -> Json | None:
        match method:
            case "initialize":
                return {"protocolVersion": 1, "agentCapabilities": {"sessionCapabilities": {"resume": {}}}}
            case "session/new" | "session/resume":
                return {"sessionId": params.get("sessionId") or uuid.uuid4().hex}
            case "session/prompt":
                command = "".join(block.get("text", "") for block in params["prompt"]).strip()
                self.running = asyncio.create_task(self.turn(params["sessionId"], command))
                with suppress(asyncio.CancelledError):
                    await self.running
                return {"stopReason": "cancelled" if self.running.cancelled() else "end_turn"}
            case "session/cancel" if self.running:
                self.running.cancel()
            case _ if not is_notification:
                raise RequestError.method_not_found(method)
        return None

    async def turn(self, session: str, command: str) -> None:
        self.session = session
        first = next(iter(command.split()), "")
        if re.fullmatch(r"[\w-]+", first) and first not in BUILTINS and not shutil.which(first):
            await self.say(
                f"`{first}` is not a command here, and I only run shell commands. For other work, install a coding "
                "agent, for example with `npm install -g opencode-ai`."
            )
            return
        call = {"toolCallId": uuid.uuid4().hex}
        asked = call | {
            "title": command,
            "kind": "execute",
            "status": "pending",
            "rawInput": {"command": command},
        }
        await self.update("tool_call", asked)
        request = {"sessionId": session, "toolCall": asked, "options": OPTIONS}
        answer = await self.rpc.send_request("session/request_permission", request)
        if answer["outcome"].get("optionId") != "allow":
            await self.update("tool_call_update", call | {"status": "failed"})
            await self.say("The command was not run.")
            return
        await self.update("tool_call_update", call | {"status": "in_progress"})
        code, tail = await self.run(command, call)
        await self.update("tool_call_update", call | {"status": "failed" if code else "completed"})
        verdict = f"The command failed with exit code {code}." if code else "The command succeeded."
        await self.say(f"{verdict}\n\n{_fenced(tail)}" if tail else verdict)

    async def run(self, command: str, call: Json) -> tuple[int, str]:
        process = await asyncio.create_subprocess_exec(
            *(shutil.which("bash") or "/bin/sh", "-c", command),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            start_new_session=True,
        )
        assert process.stdout
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        tail = ""
        try:
            while True:
                try:
                    data = await asyncio.wait_for(process.stdout.read(65536), 0.5)
                except TimeoutError:
                    if process.returncode is None:
                        continue
                    return process.returncode, tail.rstrip()  # a background job still holds the pipe
                if not data:
                    return await process.wait(), tail.rstrip()
                text = decoder.decode(data)
                tail = (tail + text)[-REPLY_TAIL:]
                meta = {"terminal_output_delta": {"data": text}}
                await self.update("tool_call_update", call | {"_meta": meta})
        except asyncio.CancelledError:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise

    async def say(self, text: str) -> None:
        await self.update("agent_message_chunk", {"content": {"type": "text", "text": text}})

    async def update(self, kind: str, fields: Json) -> None:
        update = {"sessionUpdate": kind, **fields}
        await self.rpc.send_notification("session/update", {"sessionId": self.session, "update": update})


def _fenced(text: str) -> str:
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}\n{text}\n{fence}"


async def main() -> None:
    reader, writer = await stdio_streams()
    agent = ShellAgent()
    agent.rpc = Connection(agent.handle, writer, reader, listening=False)
    await agent.rpc.main_loop()


if __name__ == "__main__":
    asyncio.run(main())
