"""Naming the process that holds a row, so that a sweep can tell when it has died."""

import socket
from functools import cache

import psutil


@cache
def this_process() -> str:
    return f"{socket.gethostname()} {psutil.Process().pid}"


def has_died(holder: str) -> bool:
    """False for another host's process: only a deadline ends its hold."""
    host, _, pid = holder.rpartition(" ")
    if host != socket.gethostname():
        return False
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
