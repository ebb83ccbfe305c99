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
    authorization = dict(scope["headers"]).get(b"authorization", b"").decode("latin-1")
    client = await in_thread(_client, authorization)
    if client:
        # Importing it takes half a second, and most installs never need it.
        server = await in_thread(import_module, "routing.views.mcp_server")
        await server.serve(client, scope, receive, send)
        return
    error = {"code": "unauthorized", "message": "Send a bearer token, from `voicedev token --mcp`."}
    headers = [(b"content-type", b"application/json")]
    await send({"type": "http.response.start", "status": 401, "headers": headers})
    await send({"type": "http.response.body", "body": json.dumps({"error": error}).encode()})


def _client(authorization: str) -> User | Agent | None:
    user = accounts.bearer(authorization, (Token.Purpose.API, Token.Purpose.MCP))
    if user:
        return user
    _, _, token = authorization.partition(" ")
    return holder_of(token)
