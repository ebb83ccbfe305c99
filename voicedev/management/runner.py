"""`voicedev runner`. It loads no Django, and needs no database, broker or speech model."""

import asyncio
import logging
import signal
import ssl
from argparse import ArgumentParser
from contextlib import suppress
from urllib.parse import quote, urlsplit

from filelock import FileLock, Timeout

from agents.runner.host import Host
from agents.runner.protocol import RunnerError
from agents.runner.remote.client import Line
from agents.runner.remote.runner import Runner
from agents.runner.remote.spool import Spool
from voicedev import environment
from voicedev.environment import SetupError, setting


def main(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    token = setting("VOICEDEV_TOKEN")
    if not token or not token.isascii():
        raise SetupError(f"Set VOICEDEV_TOKEN. On the hub, `voicedev token --machine {options.name}` prints it.")
    if urlsplit(options.hub).scheme not in ("http", "https"):
        raise SetupError("The hub's address must begin with http:// or https://.")
    try:
        trust = ssl.create_default_context(cafile=options.trust) if options.trust else True
    except OSError as error:
        raise SetupError(f"{options.trust} cannot be read as a certificate: {error}") from error
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
    logging.getLogger("agents").setLevel(logging.INFO)
    home = environment.home()
    host = Host(home, environment.cache_folder(), environment.checked_roots(options.root))
    spool = home / f"runner-{quote(options.name, safe='')}.sqlite3"
    live_agents = environment.live_agents()
    idle_seconds = environment.idle_seconds()
    try:
        with FileLock(f"{spool}.lock", timeout=0), host.tree.guard():
            line = Line(options.hub, options.name, token, trust)
            runner = Runner(
                host,
                line,
                Spool(spool),
                options.name,
                live_agents=live_agents,
                idle_seconds=idle_seconds,
            )
            asyncio.run(_until_signalled(runner))
    except Timeout:
        raise SetupError(f"A runner called {options.name} is already running here.") from None
    except RunnerError as error:
        raise SetupError(str(error)) from error


def _parser() -> ArgumentParser:
    description = "Dial in to a hub as a machine. The token is in VOICEDEV_TOKEN."
    parser = ArgumentParser("voicedev runner", description=description)
    parser.add_argument("--hub", required=True, metavar="URL")
    parser.add_argument("--name", required=True)
    parser.add_argument("--root", action="append", metavar="DIR", help="where agents may work (default: ~)")
    parser.add_argument("--trust", metavar="FILE", help="the hub's certificate, if it made its own")
    return parser


async def _until_signalled(runner: Runner) -> None:
    task = asyncio.create_task(runner.run())
    for kind in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(kind, task.cancel)
    with suppress(asyncio.CancelledError):
        await task
