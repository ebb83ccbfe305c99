from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from voicedev.management.base import QuickCommand
from voicedev.ops import backups


class Command(QuickCommand):
    help = "Put a backup in place. What it replaces is kept."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        replaced = backups.restore(file)
        self.stdout.write(f"Restored. What it replaced is in {replaced}")
