"""Which requests go through the proxy that the environment names. Works without Django."""

import ipaddress
import socket
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2

Client = TypeVar("Client", httpx2.Client, httpx2.AsyncClient)


class BadProxy(Exception):
    """The message is a sentence for the user."""


def is_this_machine(url: str) -> bool:
    host = (urlsplit(url).hostname or "").rstrip(".")
    if host in ("localhost", socket.gethostname().lower()) or host.endswith(".localhost"):
        return True
    try:
        # inet_aton also knows short forms, such as 127.1.
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (ValueError, OSError):
        return False
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def client_for(url: str, kind: type[Client], **options: Any) -> Client:
    """A proxy could not reach this machine's own services, and must not see their keys."""
    if is_this_machine(url):
        # Without `trust_env` the client would also forget the user's certificates.
        options = {"verify": httpx2.create_ssl_context()} | options | {"trust_env": False}
    try:
        return kind(**options)
    except (ValueError, httpx2.InvalidURL) as error:
        raise BadProxy(
            "A proxy in the environment cannot be used. Write http_proxy, https_proxy and all_proxy "
            "as http://HOST:PORT or socks5://HOST:PORT.",
        ) from error


def bypassing(url: str, env: dict[str, str]) -> dict[str, str]:
    """The environment for a program that must reach this address directly, if it is ours."""
    listed = env.get("no_proxy") or env.get("NO_PROXY") or ""
    if not is_this_machine(url) or listed == "*":
        return env
    hosts = ",".join(filter(None, (listed, urlsplit(url).hostname)))
    return env | {"no_proxy": hosts, "NO_PROXY": hosts}
