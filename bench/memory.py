"""The web process's memory under clients that send too much: `python -m bench.memory`.

The baseline is the same application on daphne as it comes. Each figure is from a process of its own.
"""

import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress

import httpx
import psutil

from bench.measuring import report, scratch_stack
from chat import limits
from tests.support.client import script
from tests.support.clients import wire
from tests.support.install import CHECKOUT
from tests.support.stack import Stack
from tests.support.waiting import free_port, until

MB = 2**20
MOST_GROWTH = 40
Command = Callable[[Stack, int], list[str]]


def ours(stack: Stack, port: int) -> list[str]:
    return [*stack.program, "serve", "web", "--port", str(port)]


def baseline(stack: Stack, port: int) -> list[str]:
    most = str(2 * limits.FRAME_BYTES)
    sizes = ["--websocket-max-message-size", most, "--websocket-max-frame-size", most]
    daphne = [sys.executable, "-m", "daphne", "--verbosity", "0", "--port", str(port)]
    return [*daphne, *sizes, "voicedev.asgi:application"]


@contextmanager
def web_process(stack: Stack, command: Command) -> Iterator[tuple[psutil.Process, int]]:
    port = free_port()

    def answers() -> bool:
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/healthz", trust_env=False).json()["speech"] != "loading"
        return False

    with subprocess.Popen(command(stack, port), env=stack.env, cwd=CHECKOUT, stderr=subprocess.DEVNULL) as process:
        try:
            until(answers)
            yield psutil.Process(process.pid), port
        finally:
            process.kill()


def post(port: int, headers: list[str], pieces: list[bytes]) -> None:
    with wire.begin_post(port, "/api/tools/list_agents", *headers) as connection:
        for piece in pieces:
            connection.sendall(piece)
        wire.read_until(connection, b'"error"')


def declared_body(port: int, token: str, agent: str) -> None:
    post(port, [f"Content-Length: {300 * MB}"], [bytes(MB)] * 300)


def chunked_body(port: int, token: str, agent: str) -> None:
    post(port, ["Transfer-Encoding: chunked"], [wire.chunk(bytes(MB))] * 300 + [wire.chunk(b"")])


def form_at_the_limit(port: int, token: str, agent: str) -> None:
    form = b"ab=cd&" * (8 * MB // 6)
    post(port, [f"Content-Length: {len(form)}", "Content-Type: application/x-www-form-urlencoded"], [form])


def pipelined_requests(port: int, token: str, agent: str) -> None:
    with wire.begin(port, "GET /healthz") as connection, suppress(ConnectionError):
        connection.sendall(wire.get(wire.LARGE_FILE) * 800)
        wire.await_hang_up(connection, seconds=15)


def flood(port: int, token: str, opening: bytes, piece: bytes, times: int) -> None:
    with wire.open_socket(port, token) as connection, suppress(ConnectionError):
        connection.sendall(opening)
        for _ in range(times):
            if wire.send_until_blocked(connection, piece, seconds=5) < len(piece):
                break


def large_frames(port: int, token: str, agent: str) -> None:
    flood(port, token, wire.frame("subscribe", agentId=agent) * 200, wire.frame("ping", padding="x" * MB), 600)


def small_frames(port: int, token: str, agent: str) -> None:
    flood(port, token, wire.frame("subscribe", agentId=agent) * 200, wire.frame("ping") * 1000, 1000)


def pings(port: int, token: str, agent: str) -> None:
    flood(port, token, b"", wire.masked(wire.PING, bytes(125)) * 1000, 1000)


CLIENTS = {
    "An unsigned POST of 300 MB": declared_body,
    "The same, chunked": chunked_body,
    "An unsigned form of 8 MB, in tiny fields": form_at_the_limit,
    "800 unsigned requests for a static file, reading nothing": pipelined_requests,
    "600 frames of 1 MB, reading nothing": large_frames,
    "A million tiny frames, reading nothing": small_frames,
    "A million protocol pings, reading nothing": pings,
}


def measure(stack: Stack, command: Command, client: Callable[..., None], *arguments: str) -> tuple[int, int]:
    """Resident megabytes before the client, and at their peak."""
    with web_process(stack, command) as (process, port), ThreadPoolExecutor() as threads:
        sizes = [process.memory_info().rss]
        sending = threads.submit(client, port, *arguments)
        while wait([sending], timeout=0.005).not_done:
            sizes.append(process.memory_info().rss)
        sending.result()
    return sizes[0] // MB, max(sizes) // MB


def main() -> int:
    rows = []
    with scratch_stack(speech=False) as stack:
        user = stack.start().user()
        user.wait(agent := user.spawn(stack.project(), script(["say", "word ", 19_000])))
        for label, client in CLIENTS.items():
            before, peak = measure(stack, ours, client, user.token, agent)
            stock_before, stock_peak = measure(stack, baseline, client, user.token, agent)
            figure = f"{before} to {peak} MB, against {stock_before} to {stock_peak} MB"
            rows.append((label, figure, f"+{MOST_GROWTH} MB", peak - before <= MOST_GROWTH))
    return report(rows)


if __name__ == "__main__":
    sys.exit(main())
