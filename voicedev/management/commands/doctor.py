import sys
from typing import Any

from voicedev.management.base import QuickCommand
from voicedev.ops.doctor import checkups


class Command(QuickCommand):
    help = "Check each part and say how to mend what is missing."

    def handle(self, **options: Any) -> None:
        broken = False
        for finding in checkups():
            self.stdout.write(f"{finding.verdict:<8}{finding.part:<14}{finding.detail}")
            if finding.verdict == "BROKEN":
                broken = True
        sys.exit(1 if broken else 0)
