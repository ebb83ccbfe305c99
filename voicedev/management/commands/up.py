import os
import signal
import sys
import threading
import time
import webbrowser
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection
from rich.console import Console

from agents.roles import install_roles
from voicedev import accounts, broker, database, running
from voicedev.environment import SetupError, checked_roots, setting
from voicedev.management.base import QuickCommand
from voicedev.supervisor import Supervisor

PATIENCE_SECONDS = 20


class Command(QuickCommand):
    help = "Start everything and print a one-time sign-in link."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8765, help="(default: %(default)s)")
        parser.add_argument("--root", action="append", metavar="DIR", help="where agents may work (default: ~)")
        parser.add_argument("--no-browser", action="store_true", help="only print the link")

    def handle(self, *, host: str, port: int, root: list[str] | None, no_browser: bool, **options: Any) -> None:
        self.console = Console(highlight=False, markup=False, soft_wrap=True)
        self.stopping = False
        roots = checked_roots(root)
        with running.claim_home():
            address = running.claim_address(host, port)
            # The processes below start in another folder, and read these instead of our arguments.
            os.environ["VOICEDEV_HOME"], os.environ["VOICEDEV_CACHE"] = str(settings.HOME), str(settings.CACHE)
            os.environ["VOICEDEV_ROOTS"] = os.pathsep.join(map(str, roots))
            os.environ["VOICEDEV_HOSTS"] = " ".join([setting("VOICEDEV_HOSTS"), *running.names_of(host)])
            os.environ["VOICEDEV_LOCAL_URL"] = address
            commands = self.commands(host, port)
            database.migrate()
            install_roles()
            link = accounts.new_link(accounts.owner(), settings.PUBLIC_URL or address)
            connection.close()
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, lambda *_: setattr(self, "stopping", True))
            supervisor = Supervisor(settings.HOME, commands, self.console.print)
            try:
                if self.comes_up(supervisor):
                    self.console.print(f"Voice Dev is ready. Sign in with this link, which works once:\n\n  {link}\n")
                    self.console.print("Ctrl-C stops everything.", style="dim")
                    if not no_browser:
                        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
                    self.watch(supervisor)
            finally:
                supervisor.stop()

    def commands(self, host: str, port: int) -> dict[str, list[str]]:
        serve = [sys.executable, "-P", str(settings.PACKAGE / "__main__.py"), "serve"]
        own = {"broker": broker.command(settings.CACHE, self.console.print)} if settings.OWN_BROKER else {}
        web = [*serve, "web", "--host", host, "--port", str(port)]
        return own | {"web": web, "agents": [*serve, "agents"], "tasks": [*serve, "tasks"]}

    def comes_up(self, supervisor: Supervisor) -> bool:
        overdue = time.monotonic() + PATIENCE_SECONDS
        with self.console.status("Starting"):
            while not self.stopping:
                supervisor.tend()
                if (health := running.health()).get("status") == "ok":
                    return True
                for child in supervisor.children:
                    if child.quick_deaths >= 3:
                        raise SetupError(f"The {child.name} process does not start:\n\n{child.last_words()}")
                if time.monotonic() > overdue:
                    overdue += PATIENCE_SECONDS
                    missing = " and the ".join(health.get("missing") or ["web process"])
                    self.console.print(f"Still waiting for the {missing}. See {settings.HOME / 'logs'}")
                time.sleep(0.1)
        return False

    def watch(self, supervisor: Supervisor) -> None:
        speech, shown = "loading", ""
        while not self.stopping:
            supervisor.tend()
            if speech == "loading" and (health := running.health()):
                speech = health["speech"]
                news = {
                    "loading": f"{health['speechStep']}. Text already works.",
                    "ready": "Speech is ready.",
                    "failed": "Speech did not load, so only text works. `voicedev doctor` says why.",
                }[speech]
                if news != shown:
                    self.console.print(shown := news)
            time.sleep(0.2)
