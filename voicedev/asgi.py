import os
from typing import Any

from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application

os.environ["DJANGO_SETTINGS_MODULE"] = "voicedev.settings"
django = get_asgi_application()

from chat.engines import speech  # noqa: E402 (these need Django set up)
from voicedev import mcp, sockets  # noqa: E402


async def http(scope: Any, receive: Any, send: Any) -> None:
    await (mcp.application if scope["path"].rstrip("/") == "/mcp" else django)(scope, receive, send)


speech.load()
application = ProtocolTypeRouter({"http": http, "websocket": sockets.application})
