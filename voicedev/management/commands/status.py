import sys
from typing import Any

from voicedev.management.base import QuickCommand
from voicedev.server import instance


class Command(QuickCommand):
    help = "Say whether Voice Dev is running. The exit status is 0 only if it can serve messages."

    def handle(self, **options: Any) -> None:
        process = instance.supervisor()
        if not process:
            self.stdout.write("Voice Dev is not running.")
            sys.exit(3)
        health = instance.health()
        missing = health.get("missing", ["web process"])
        waiting_for = " and the ".join(missing)
        state = f"It is waiting for the {waiting_for}." if missing else f"Speech is {health['speech']}."
        address = instance.addresses().page
        self.stdout.write(f"Voice Dev is running at {address}, as process {process}. {state}")
        sys.exit(1 if missing else 0)
