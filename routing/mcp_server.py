"""The tool registry as an MCP server. Whoever calls it counts as a model, and has none of a person's actions."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from mcp import types
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from agents.models import Agent
from agents.runner.truncation import clip
from chat import timeline
from chat.access import latest_conversation
from chat.errors import Refused
from chat.models import Kind, Status
from chat.runtime.background import in_thread
from routing.actions import exchanges
from routing.context import Origin
from routing.models import Exchange
from routing.orchestrator import delegation
from routing.tools import TOOLS, Caller, Outcome, offered, run_tool

Asgi = Callable[..., Awaitable[None]]


async def serve(client: User | Agent, scope: dict[str, Any], receive: Asgi, send: Asgi) -> None:
    """Stateless, so that any web process can take any request."""

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        described = [(tool.described(), tool.read_only) for tool in offered().values()]
        return types.ListToolsResult(tools=[_listed(about, read_only) for about, read_only in described])

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        name, arguments = params.name, params.arguments or {}
        try:
            outcome = await (
                _for_stand_in(client, name, arguments)
                if isinstance(client, Agent)
                else _for_user(client, name, arguments)
            )
        except Refused as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        result = {"summary": outcome.say, **outcome.result}
        return types.CallToolResult(
            content=[types.TextContent(text=json.dumps(result, ensure_ascii=False))], structured_content=result
        )

    server = Server("voicedev", on_list_tools=list_tools, on_call_tool=call_tool)
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)  # type: ignore[arg-type]


def _listed(about: dict[str, Any], read_only: bool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=read_only)
    return types.Tool(
        name=about["name"], description=about["description"], input_schema=about["parameters"], annotations=hints
    )


async def _for_user(user: User, name: str, arguments: dict[str, Any]) -> Outcome:
    if name not in offered():
        raise Refused(f"There is no tool “{name[:100]}”.")
    outcome = await run_tool(Caller(user, await in_thread(latest_conversation, user), "model"), name, arguments)
    if outcome.question:
        raise Refused(f"Nothing was done: that needs the user's confirmation, in Voice Dev. {outcome.say}")
    return outcome


async def _for_stand_in(agent: Agent, name: str, arguments: dict[str, Any]) -> Outcome:
    answering = Exchange.objects.filter(conversation=agent.parent, state=Exchange.State.RUNNING, out_of_turn=False)
    # Between turns, and once the user has interrupted, the agent can do nothing.
    exchange = await in_thread(answering.first)
    if not exchange or name not in exchange.open_tools or exchange.question:
        raise Refused(f"“{name[:100]}” cannot be used now. End your turn.")
    caller = Caller(agent.parent.owner, agent.parent, "model", Origin(**exchange.origin), exchange_id=exchange.id)
    try:
        outcome = await run_tool(caller, name, arguments)
    except Refused as error:
        await in_thread(_record, exchange, name, arguments, Outcome(str(error)), Status.FAILED)
        raise
    await in_thread(_record, exchange, name, arguments, outcome, outcome.status)
    if outcome.question:
        return Outcome("Nothing is done yet. The user will be asked to confirm. End your turn without a word.")
    if answer := await delegation.quick_answer(outcome.turn):
        outcome.result[delegation.ANSWER_KEY] = answer
    return outcome


@transaction.atomic
def _record(exchange: Exchange, name: str, arguments: dict[str, Any], outcome: Outcome, status: str) -> None:
    exchanges.running(exchange).update(
        tier=max(exchange.tier or 1, TOOLS[name].tier),
        about_id=outcome.result.get("agentId") or exchange.about_id,
        question=timeline.storable(outcome.question and outcome.question | {"text": outcome.say}),
    )
    shown = {
        "kind": "other",
        "input": clip(json.dumps(arguments, ensure_ascii=False), 4000),
        "output": clip(outcome.say, 4000),
    }
    timeline.add(exchange.conversation_id, Kind.TOOL, name, status=status, data=shown, turn_id=exchange.id)
