"""Who may hold a socket: a token's bearer, or a signed-in browser on our exact origin."""

from collections.abc import Awaitable, Callable
from functools import partial
from importlib import import_module
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.http import HttpRequest, parse_cookie
from django.http.request import split_domain_port, validate_host
from twisted.internet.interfaces import ISSLTransport

from chat.runtime.background import in_thread
from routing.consumers import Consumer
from voicedev.auth import accounts
from voicedev.server.back_pressure import send_when_read, transport_of

Scope = dict[str, Any]
consumer = Consumer.as_asgi()


async def application(
    scope: Scope, receive: Callable[[], Awaitable[Any]], send: Callable[[Any], Awaitable[None]]
) -> None:
    # daphne does not say whether a socket came over TLS.
    scope = scope | {"scheme": "wss" if ISSLTransport.providedBy(transport_of(send)) else "ws"}
    user = await in_thread(_user, scope) if scope["path"] in ("/ws/", "/ws") else None
    if user:
        signed_in = scope | {"user": user, "still_signed_in": partial(_user, scope)}
        await consumer(signed_in, receive, partial(send_when_read, send))
    else:
        await receive()
        await send({"type": "websocket.close"})


def _user(scope: Scope) -> User | None:
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    host = headers.get("host", "")
    domain, _ = split_domain_port(host)
    if not validate_host(domain, settings.ALLOWED_HOSTS):
        return None
    user = accounts.bearer(headers.get("authorization", ""))
    if user:
        return user
    # The port matters: a dev server that an agent starts on this host is sent our cookies too.
    scheme = "https" if scope.get("scheme") == "wss" else "http"
    our_origins = [f"{scheme}://{host}"]
    if settings.PUBLIC_URL:
        our_origins.append(settings.PUBLIC_URL)
    if headers.get("origin") not in our_origins:
        return None
    return _user_of_session(headers.get("cookie", ""))


def _user_of_session(cookies: str) -> User | None:
    key = parse_cookie(cookies).get(settings.SESSION_COOKIE_NAME)
    request = HttpRequest()
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
    user = get_user(request)
    return user if isinstance(user, User) else None
