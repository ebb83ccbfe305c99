from argparse import ArgumentParser
from typing import Any

from agents.hub.http_transport import admit
from agents.models import Machine
from chat.errors import Refused
from voicedev.auth import accounts
from voicedev.environment import SetupError
from voicedev.management.base import QuickCommand
from voicedev.models import Token
from voicedev.ops import migrate


class Command(QuickCommand):
    help = "Print a new API token. Revoke it in the admin."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", default="", metavar="NAME", help="created if need be (default: the owner)")
        only = parser.add_mutually_exclusive_group()
        only.add_argument(
            "--machine", default="", metavar="NAME", help="good only for that machine, and replaces its last"
        )
        only.add_argument("--mcp", action="store_true", help="good only for the MCP server, so safe to give a model")

    def handle(self, *, user: str, mcp: bool, machine: str, **options: Any) -> None:
        migrate.migrate()
        holder = accounts.user_named(user)
        replaces = Machine.objects.filter(name=machine).exclude(token_digest="").exists()
        purpose = Token.Purpose.MCP if mcp else Token.Purpose.API
        try:
            token = admit(holder, machine) if machine else accounts.new_token(holder, purpose)
        except Refused as error:
            raise SetupError(str(error)) from error
        self.stdout.write(token)
        if replaces:
            self.stderr.write(f"The last token of {machine} no longer works. Start its runner with this one.")
