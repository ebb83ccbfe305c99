import sys
import webbrowser
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from voicedev.auth import accounts
from voicedev.auth.pairing import pairing_code
from voicedev.management.base import QuickCommand
from voicedev.ops import migrate
from voicedev.server import instance


class Command(QuickCommand):
    help = "Print and open a new one-time sign-in link."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", default="", metavar="NAME", help="created if need be (default: the owner)")
        parser.add_argument("--no-browser", action="store_true", help="only print the link")

    def handle(self, *, user: str, no_browser: bool, **options: Any) -> None:
        migrate.migrate()
        holder = accounts.user_named(user)
        addresses = instance.addresses()
        link = accounts.new_link(holder, settings.PUBLIC_URL or addresses.page)
        self.stdout.write(link)
        code = pairing_code(holder, addresses)
        if code:
            print(code, file=sys.stderr)  # so that the link alone can be piped
        if not instance.health():
            self.stderr.write("Voice Dev is not running. Start it with `voicedev up`.")
        elif not no_browser:
            webbrowser.open(link)
