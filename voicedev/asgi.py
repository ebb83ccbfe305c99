import os
from typing import Any

from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application

os.environ["DJANGO_SETTINGS_MODULE"] = "voicedev.settings"
django = get_asgi_application()

from voicedev.auth import mcp, websocket  # noqa: E402 (these need Django set up)


async def http(scope: Any, receive: Any, send: Any) -> None:
    await (mcp.application if scope["path"].rstrip("/") == "/mcp" else django)(scope, receive, send)


application = ProtocolTypeRouter({"http": http, "websocket": websocket.application})
