from argparse import ArgumentParser
from typing import Any

from chat import limits
from voicedev import workers
from voicedev.management.base import QuickCommand


class Command(QuickCommand):
    help = "Run one process by itself. `voicedev up` runs one of each."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("process", choices=["web", "agents", "tasks"])
        parser.add_argument("--host", default="127.0.0.1", help="for web (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8765, help="for web (default: %(default)s)")

    def handle(self, *, process: str, host: str, port: int, **options: Any) -> None:
        if process == "agents":
            workers.run_agent_worker()
        elif process == "tasks":
            workers.run_task_worker()
        else:
            serve_web(host, port)


def serve_web(host: str, port: int) -> None:
    from daphne.cli import CommandLineInterface

    # daphne closes a socket at its limit. Ours is lower, and is met with an error frame instead.
    most = str(2 * limits.FRAME_BYTES)
    CommandLineInterface().run(
        [
            *("--bind", host, "--port", str(port)),
            *("--websocket-max-message-size", most, "--websocket-max-frame-size", most),
            *("--websocket_timeout", "-1"),
            *("--verbosity", "0"),  # an access log would hold sign-in links
            "voicedev.asgi:application",
        ]
    )
