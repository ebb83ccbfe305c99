import json
import sys
from argparse import ArgumentParser
from dataclasses import replace
from typing import Any

from django.conf import settings

from agents.runner.folders import find_projects
from chat.models import Mode
from routing.context import situation_of
from routing.router import decide
from voicedev.auth import accounts
from voicedev.management.base import QuickCommand
from voicedev.ops import migrate


class Command(QuickCommand):
    help = "For each line of input, print one JSON line of how it would be routed. Nothing is done."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--mode", choices=Mode.values, help="(default: the owner's)")

    def handle(self, *, mode: str | None, **options: Any) -> None:
        migrate.migrate()
        situation = situation_of(accounts.owner())
        if not situation.folders:  # no worker has scanned yet
            folders = [str(folder) for folder in find_projects(settings.ROOTS)]
            situation = replace(situation, folders=folders)
        situation = replace(situation, mode=mode or situation.mode)
        for line in sys.stdin.buffer:
            text = line.decode("utf-8-sig", "replace").rstrip("\r\n")
            decision = decide(text, situation)
            print(json.dumps(decision.explained() | {"text": text}), flush=True)
