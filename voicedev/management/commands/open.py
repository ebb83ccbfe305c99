import webbrowser
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from voicedev import accounts, database, running
from voicedev.management.base import QuickCommand


class Command(QuickCommand):
    help = "Print and open a new one-time sign-in link."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", default="", metavar="NAME", help="created if need be (default: the owner)")
        parser.add_argument("--no-browser", action="store_true", help="only print the link")

    def handle(self, *, user: str, no_browser: bool, **options: Any) -> None:
        database.migrate()
        link = accounts.new_link(accounts.user_named(user), settings.PUBLIC_URL or running.address())
        self.stdout.write(link)
        if not running.health():
            self.stderr.write("Voice Dev is not running. Start it with `voicedev up`.")
        elif not no_browser:
            webbrowser.open(link)
