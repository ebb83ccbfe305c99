"""OpenCode's own HTTP server. Only there does it say that it waits to retry, which at a usage limit takes hours."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import httpx2
import psutil

from agents.runner.processes import Tree

POLL_SECONDS = 2.0
LOOPBACK = "127.0.0.1"


class Retry(NamedTuple):
    cause: str
    at: float | None  # in seconds since the epoch, if the agent says


class Server(NamedTuple):
    port: int
    auth: tuple[str, str]

    async def retries(self, session_id: str, folder: Path) -> AsyncIterator[Retry]:
        """Never ends. While the server does not answer as expected, it yields nothing."""
        await asyncio.sleep(POLL_SECONDS)
        url = f"http://{LOOPBACK}:{self.port}/session/status"
        # There is no TLS to verify, and loading the certificates would hold up the loop.
        async with httpx2.AsyncClient(auth=self.auth, trust_env=False, verify=False) as client:
            while True:
                with suppress(httpx2.HTTPError, ValueError, LookupError, TypeError):
                    response = await client.get(url, params={"directory": str(folder)})
                    status = response.json()[session_id]
                    if status["type"] == "retry":
                        yield Retry(str(status["message"]), status["next"] / 1000)
                await asyncio.sleep(POLL_SECONDS)


def server_in(tree: Tree, env: dict[str, str]) -> Server | None:
    """Blocks. To be called before the first session, when no command or MCP server of the agent's can listen yet."""
    ports = set()
    for process in tree.members():
        with suppress(psutil.Error):
            listening = [one.laddr for one in process.net_connections("tcp4") if one.status == psutil.CONN_LISTEN]
            ports |= {address.port for address in listening if address and address.ip in (LOOPBACK, "0.0.0.0")}
    if len(ports) != 1:
        return None
    auth = (env.get("OPENCODE_SERVER_USERNAME", "opencode"), env.get("OPENCODE_SERVER_PASSWORD", ""))
    return Server(ports.pop(), auth)
