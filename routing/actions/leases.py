"""Naming the process that holds a row, so that a sweep can tell when it has died."""

import os
import socket
from functools import cache

import psutil


@cache
def this_process() -> str:
    return f"{socket.gethostname()} {os.getpid()} {_born(psutil.Process())}"


def has_died(holder: str) -> bool:
    """False for another host's process: only a deadline ends its hold."""
    host, pid, born = holder.rsplit(" ", 2)
    if host != socket.gethostname():
        return False
    try:
        process = psutil.Process(int(pid))
        return process.status() == psutil.STATUS_ZOMBIE or abs(_born(process) - int(born)) > 2
    except psutil.Error:
        return True


def _born(process: psutil.Process) -> int:
    """Tells a process from a later one with its id. On Linux it is counted from boot, as the clock may be set."""
    epoch = psutil.boot_time() if psutil.LINUX else 0
    return round(process.create_time() - epoch)
