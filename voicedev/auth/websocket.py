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
    if scope["path"] in ("/ws/", "/ws") and (user := await in_thread(_user, scope)):
        await consumer(
            scope | {"user": user, "still_signed_in": partial(_user, scope)}, receive, partial(send_when_read, send)
        )
    else:
        await receive()
        await send({"type": "websocket.close"})


def _user(scope: Scope) -> User | None:
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    host = headers.get("host", "")
    if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        return None
    if user := accounts.bearer(headers.get("authorization", "")):
        return user
    # The port matters: a dev server that an agent starts on this host is sent our cookies too.
    scheme = "https" if scope.get("scheme") == "wss" else "http"
    if headers.get("origin") not in (f"{scheme}://{host}", settings.PUBLIC_URL or f"{scheme}://{host}"):
        return None
    request = HttpRequest()
    key = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME)
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
    signed_in = get_user(request)
    return signed_in if isinstance(signed_in, User) else None
