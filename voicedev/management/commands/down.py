import os
import signal
import time
from typing import Any

from voicedev.environment import SetupError
from voicedev.management.base import QuickCommand
from voicedev.server import instance

PATIENCE_SECONDS = 30


class Command(QuickCommand):
    help = "Stop everything, as Ctrl-C does. Running turns are interrupted, and can be continued."

    def handle(self, **options: Any) -> None:
        process = instance.supervisor()
        if not process:
            self.stdout.write("Voice Dev is not running.")
            return
        os.kill(process, signal.SIGTERM)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while instance.supervisor():
            if time.monotonic() > deadline:
                raise SetupError(f"Process {process} has not stopped in {PATIENCE_SECONDS} s.")
            time.sleep(0.05)
        self.stdout.write("Stopped.")
