"""The running server as other commands see it: its addresses, its process and its health."""

import fcntl
import ipaddress
import json
import os
import signal
import socket
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path
from typing import IO, Any, NamedTuple

import psutil

from voicedev.environment import SetupError, home, private_file

EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Addresses(NamedTuple):
    page: str = "http://127.0.0.1:8765"
    local: str = "http://127.0.0.1:8765"  # plain HTTP, for programs on this machine
    phone: str = ""  # empty if no other device can reach us


def claim_home() -> IO[str]:
    """The home is ours for as long as the result stays open."""
    lock = private_file("up.lock").open("r+")
    for _ in range(5):  # `supervisor` holds it for an instant
        if _try(lock, fcntl.LOCK_EX):
            lock.truncate(0)
            print(os.getpid(), file=lock, flush=True)
            return lock
        time.sleep(0.02)
    raise SetupError(
        f"Voice Dev is already running from {home()}, at {addresses().page}. `voicedev open` gives a sign-in link."
    )


def supervisor() -> int | None:
    """The id of the process that holds this home."""
    with private_file("up.lock").open() as lock:
        return None if _try(lock, fcntl.LOCK_SH) else int(lock.read() or 0) or None


def detach() -> Callable[[], None]:
    """Returns in a new session. The terminal gets its prompt back when the result is called, or this process ends."""
    ready, tell = os.pipe()
    if child := os.fork():
        os.close(tell)
        try:
            os._exit(0 if os.read(ready, 1) else 1)
        except KeyboardInterrupt:
            os.kill(child, signal.SIGTERM)
            os._exit(130)
    os.setsid()
    private_file("up.lock").write_text(str(os.getpid()))

    def leave_terminal() -> None:
        with (home() / "logs/up.log").open("w") as log, Path(os.devnull).open() as nothing:
            for stream, number in ((nothing, 0), (log, 1), (log, 2)):
                os.dup2(stream.fileno(), number)
        os.write(tell, b"1")

    return leave_terminal


def claim_address(host: str, port: int, *, secure: bool, public: str) -> Addresses:
    _free_port(host, port)
    scheme = "https" if secure else "http"
    here = f"{scheme}://{_bracketed(EVERYWHERE.get(host, host))}:{port}"
    outward = next(filter(_reaches_out, _own_addresses() if host in EVERYWHERE else [host]), "")
    phone = public or (outward and f"{scheme}://{_bracketed(outward)}:{port}")
    found = Addresses(public or here, f"http://127.0.0.1:{_free_port('127.0.0.1', 0)}" if secure else here, phone)
    private_file("addresses.json").write_text(json.dumps(found))
    return found


def addresses() -> Addresses:
    return Addresses(*json.loads(private_file("addresses.json").read_text() or "[]"))


def names_of(host: str) -> list[str]:
    """What a browser may call a server that listens on this host."""
    if host not in EVERYWHERE:
        return [_bracketed(host)]
    return [*map(_bracketed, _own_addresses()), socket.gethostname(), f"{socket.gethostname()}.local"]


def health() -> dict[str, Any]:
    """Empty if this home's server does not answer."""
    if not supervisor():
        return {}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        try:
            return json.load(direct.open(f"{addresses().local}/healthz", timeout=2))
        except urllib.error.HTTPError as unwell:
            return json.load(unwell)
    except (OSError, ValueError, HTTPException):
        return {}


def _try(lock: IO[str], kind: int) -> bool:
    try:
        fcntl.flock(lock, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _free_port(host: str, port: int) -> int:
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            return probe.getsockname()[1]
    except (OSError, OverflowError) as error:
        cause = "it is already in use" if "in use" in str(error) else str(error)
        raise SetupError(f"Cannot listen on port {port} of {host}: {cause}. Choose another with --port.") from error


def _own_addresses() -> list[str]:
    """A home network's first, as that is the one that a phone is likely to share."""
    cards = [one for card in psutil.net_if_addrs().values() for one in card]
    own = [one.address.partition("%")[0] for one in cards if one.family in (socket.AF_INET, socket.AF_INET6)]
    return sorted(
        own, key=lambda address: (":" in address, not address.startswith("192.168."), not address.startswith("10."))
    )


def _reaches_out(host: str) -> bool:
    try:
        return not (ipaddress.ip_address(host).is_loopback or ipaddress.ip_address(host).is_link_local)
    except ValueError:
        return host != "localhost"


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
