"""Who may use the MCP server: a token's bearer. A cookie is never enough."""

import json
from importlib import import_module
from typing import Any

from django.contrib.auth.models import User

from agents.llm_agent import holder_of
from agents.models import Agent
from chat.runtime.background import in_thread
from voicedev.auth import accounts
from voicedev.models import Token


async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
    if client := await in_thread(_client, dict(scope["headers"]).get(b"authorization", b"").decode("latin-1")):
        server = await in_thread(import_module, "routing.mcp_server")  # half a second, which most installs never need
        await server.serve(client, scope, receive, send)
        return
    error = {"code": "unauthorized", "message": "Send a bearer token, from `voicedev token --mcp`."}
    await send({"type": "http.response.start", "status": 401, "headers": [(b"content-type", b"application/json")]})
    await send({"type": "http.response.body", "body": json.dumps({"error": error}).encode()})


def _client(authorization: str) -> User | Agent | None:
    return accounts.bearer(authorization, (Token.Purpose.API, Token.Purpose.MCP)) or holder_of(
        authorization.partition(" ")[2]
    )
