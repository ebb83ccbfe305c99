"""The running server as other commands see it: its address, and its health."""

import fcntl
import json
import socket
import urllib.error
import urllib.request
from http.client import HTTPException
from typing import IO, Any

import psutil

from voicedev.environment import SetupError, home, private_file

EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def claim_home() -> IO[str]:
    """The home is ours for as long as the result stays open."""
    lock = private_file("up.lock").open()
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        message = f"Voice Dev is already running from {home()}, at {address()}. `voicedev open` gives a sign-in link."
        raise SetupError(message) from None
    return lock


def claim_address(host: str, port: int) -> str:
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET):
            pass
    except (OSError, OverflowError) as error:
        cause = "it is already in use" if "in use" in str(error) else str(error)
        raise SetupError(f"Cannot listen on port {port} of {host}: {cause}. Choose another with --port.") from error
    private_file("address").write_text(f"http://{_bracketed(EVERYWHERE.get(host, host))}:{port}")
    return address()


def address() -> str:
    return private_file("address").read_text() or "http://127.0.0.1:8765"


def names_of(host: str) -> list[str]:
    """What a browser may call a server that listens on this host."""
    if host not in EVERYWHERE:
        return [_bracketed(host)]
    cards = [one for card in psutil.net_if_addrs().values() for one in card]
    own = [one.address.partition("%")[0] for one in cards if one.family in (socket.AF_INET, socket.AF_INET6)]
    return [*map(_bracketed, own), socket.gethostname(), f"{socket.gethostname()}.local"]


def health() -> dict[str, Any]:
    """Empty if the server does not answer."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        try:
            return json.load(direct.open(f"{address()}/healthz", timeout=2))
        except urllib.error.HTTPError as unwell:
            return json.load(unwell)
    except (OSError, ValueError, HTTPException):
        return {}


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
