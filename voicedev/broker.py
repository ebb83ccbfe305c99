"""The embedded broker: the Valkey or Redis on PATH, else one installed into the cache."""

import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from voicedev.environment import SetupError, broker_socket

BY_HAND = "Install Valkey or Redis with your package manager, or set VOICEDEV_REDIS_URL."


def find(cache: Path) -> str | None:
    own = cache / "valkey"
    installed = str(own / "bin" / "valkey-server") if (own / "complete").exists() else None
    return shutil.which("valkey-server") or shutil.which("redis-server") or installed


def command(cache: Path, progress: Callable[[str], None]) -> list[str]:
    socket = broker_socket()
    socket.parent.mkdir(mode=0o700, exist_ok=True)
    folder = socket.parent.lstat()
    if folder.st_uid != os.getuid() or not stat.S_ISDIR(folder.st_mode) or folder.st_mode & 0o077:
        raise SetupError(f"{socket.parent} must be a folder that only you can open. Remove it and start again.")
    return [
        find(cache) or _install(cache, progress),
        *("--port", "0", "--unixsocket", str(socket), "--unixsocketperm", "700", "--save", "", "--appendonly", "no"),
        # Setting its title would overwrite the environment by which we find our processes.
        *("--set-proc-title", "no"),
    ]


def _install(cache: Path, progress: Callable[[str], None]) -> str:
    progress("Installing the broker (Valkey, once)")
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "valkey.lock"):
        if not find(cache):
            shutil.rmtree(cache / "valkey", ignore_errors=True)
            # In a process of its own, so that the solver's memory and threads do not stay with the supervisor.
            script = [sys.executable, "-P", str(Path(__file__).with_name("fetch_valkey.py")), str(cache)]
            result = subprocess.run(script, capture_output=True, text=True)
            if not find(cache):
                cause = result.stderr.strip().rpartition("\n")[2]
                raise SetupError(f"The broker could not be downloaded from conda-forge: {cause}\n{BY_HAND}")
    return str(find(cache))
