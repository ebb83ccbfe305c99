"""The smallest useful machine: it answers each prompt with the prompt in capitals.

VOICEDEV_TOKEN=$(voicedev token --machine parrot) python example_machine.py http://127.0.0.1:8765 parrot
"""

import json
import os
import sys
import threading
import time
from urllib.error import HTTPError
from urllib.request import Request, urlopen

hub, name = sys.argv[1:]
current = None


def call(path, body=None):
    """Tries until the hub answers. Returns None for no work, and for work that has ended."""
    headers = {"Authorization": f"Bearer {os.environ['VOICEDEV_TOKEN']}", "Content-Type": "application/json"}
    data = json.dumps(body).encode() if body else None
    while True:
        request = Request(f"{hub}/api/agents/{path}", data, headers)
        try:
            with urlopen(request, timeout=40) as reply:
                return json.load(reply) if reply.status == 200 else None
        except HTTPError as error:
            if error.code == 409:
                return None
            if error.code < 500:
                sys.exit(error.read().decode())
        except OSError:
            pass  # the hub is away
        time.sleep(1)


def beat():
    while True:
        call(f"{name}/heartbeat", {"status": "busy" if current else "ready", "currentWork": current})
        time.sleep(5)


call("register", {"agentId": name, "capabilities": ["parrot"], "status": "ready"})
threading.Thread(target=beat, daemon=True).start()
while True:
    work = call(f"{name}/work?wait=30")
    if work:
        current = work["workId"]
        events = [{"type": "text", "content": work["prompt"].upper()}, {"type": "done"}]
        call(f"{name}/events", [{"workId": current, "seq": seq, **event} for seq, event in enumerate(events)])
        current = None
