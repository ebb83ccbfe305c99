from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from voicedev.management.base import QuickCommand
from voicedev.ops import backups


class Command(QuickCommand):
    help = "Write the database and the settings to a zip file, and print its path. Safe while running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, help="(default: a new file in the home's backups folder)")

    def handle(self, *, file: Path | None, **options: Any) -> None:
        target = file.absolute() if file else backups.named("backup")
        backups.write(target)
        self.stdout.write(str(target))
