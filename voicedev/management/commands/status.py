import sys
from typing import Any

from voicedev.management.base import QuickCommand
from voicedev.server import instance


class Command(QuickCommand):
    help = "Say whether Voice Dev is running. The exit status is 0 only if it can serve messages."

    def handle(self, **options: Any) -> None:
        if not (process := instance.supervisor()):
            self.stdout.write("Voice Dev is not running.")
            sys.exit(3)
        health = instance.health()
        missing = health.get("missing", ["web process"])
        state = f"It is waiting for the {' and the '.join(missing)}." if missing else f"Speech is {health['speech']}."
        self.stdout.write(f"Voice Dev is running at {instance.addresses().page}, as process {process}. {state}")
        sys.exit(bool(missing))
