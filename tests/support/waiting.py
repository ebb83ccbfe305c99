import random
import socket
import time
from contextlib import suppress

import psutil

PATIENCE = 45
PORTS = random.SystemRandom()


def until(condition, seconds=PATIENCE, explain=lambda: ""):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still not true after {seconds} s. {explain()}"
        time.sleep(0.02)
    return value


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def free_port():
    """Below the ports that the system hands out, any of which a client could take while a server is down."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := PORTS.randrange(12_000, 32_000))):
            return port
