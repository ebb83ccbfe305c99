from argparse import ArgumentParser
from typing import Any

from voicedev import accounts, database
from voicedev.management.base import QuickCommand


class Command(QuickCommand):
    help = "Print a new API token. Revoke it in the admin."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", default="", metavar="NAME", help="created if need be (default: the owner)")

    def handle(self, *, user: str, **options: Any) -> None:
        database.migrate()
        self.stdout.write(accounts.new_token(accounts.user_named(user)))
