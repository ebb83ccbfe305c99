"""The tool registry as an MCP server. Whoever calls it counts as a model, and has none of a person's actions."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from django.contrib.auth.models import User
from mcp import types
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from agents.models import Agent
from chat.access import latest_conversation
from chat.errors import Refused
from chat.runtime.background import in_thread
from routing.orchestrator import tool_calls
from routing.tools import Caller, Tool, offered, run_tool

Asgi = Callable[..., Awaitable[None]]


async def serve(client: User | Agent, scope: dict[str, Any], receive: Asgi, send: Asgi) -> None:
    """Stateless, so that any web process can take any request."""

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(tool) for tool in offered().values()])

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        arguments = params.arguments or {}
        try:
            if isinstance(client, Agent):
                result = await tool_calls.run_for_stand_in(client, params.name, arguments)
            else:
                result = await _run_for_user(client, params.name, arguments)
        except Refused as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        content = types.TextContent(text=json.dumps(result, ensure_ascii=False))
        return types.CallToolResult(content=[content], structured_content=result)

    server = Server("voicedev", on_list_tools=list_tools, on_call_tool=call_tool)
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)  # type: ignore[arg-type]


def _listed(tool: Tool) -> types.Tool:
    about = tool.described()
    return types.Tool(
        name=about["name"],
        description=about["description"],
        input_schema=about["parameters"],
        annotations=types.ToolAnnotations(read_only_hint=tool.read_only),
    )


async def _run_for_user(user: User, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    if name not in offered():
        raise Refused(f"There is no tool “{name[:100]}”.")
    conversation = await in_thread(latest_conversation, user)
    outcome = await run_tool(Caller(user, conversation, "model"), name, arguments)
    if outcome.question:
        raise Refused(f"Nothing was done: that needs the user's confirmation, in Voice Dev. {outcome.say}")
    return tool_calls.result_of(outcome)
