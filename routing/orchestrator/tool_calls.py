"""Running a model's tool call, showing it in the conversation, and wording its result for the model.

A model behind an API hands its calls to our loop. A coding agent that stands in for one makes them over MCP.
"""

import asyncio
import json
from typing import Any
from uuid import UUID

from django.db import transaction

from agents.models import Agent
from agents.runner.truncation import clip
from chat import timeline
from chat.errors import Refused
from chat.models import Kind, Message, Status
from chat.payloads import ToolData
from chat.runtime.background import in_thread
from chat.timeline.writer import write
from chat.utils.parsing import json_of
from routing.actions import exchanges
from routing.context import Origin
from routing.llm.model import Json
from routing.llm.wire import ToolRequest
from routing.models import Exchange
from routing.orchestrator import delegation
from routing.orchestrator.reply import Reply
from routing.tools import TOOLS, Caller, Outcome, Tool, run_tool

LONGEST_SHOWN = 4000
LONGEST_RESULT = 12_000


async def run_for_reply(reply: Reply, call: ToolRequest, tools: dict[str, Tool]) -> Outcome:
    row = await reply.write(_add_row, reply.exchange, call.name, call.arguments)
    # A tool that has begun is not interrupted, so its row always says what really happened.
    return await asyncio.shield(_run_and_show(reply, call, tools, row.id))


async def run_for_stand_in(agent: Agent, name: str, arguments: dict[str, Any]) -> Json:
    """The reply is written by another process, so what it must know of the call is left on the exchange."""
    conversation = agent.parent
    answering = conversation.exchanges.filter(state=Exchange.State.RUNNING, out_of_turn=False)
    # Between turns, and once the user has interrupted, the agent can do nothing.
    exchange = await in_thread(answering.first)
    if not exchange or name not in exchange.open_tools or exchange.asked:
        raise Refused(f"“{name[:100]}” cannot be used now. End your turn.")
    origin = Origin(**exchange.origin)
    caller = Caller(conversation.owner, conversation, "model", origin, exchange_id=exchange.id)
    try:
        outcome = await run_tool(caller, name, arguments)
    except Refused as error:
        await in_thread(_record, exchange, name, arguments, _failure(error))
        raise
    await in_thread(_record, exchange, name, arguments, outcome)
    if outcome.question:
        outcome = Outcome("Nothing is done yet. The user will be asked to confirm. End your turn without a word.")
    return await awaited_result(outcome)


def result_of(outcome: Outcome) -> Json:
    return {"summary": outcome.say, **outcome.result}


async def awaited_result(outcome: Outcome) -> Json:
    """With the answer of the agent that the call gave work to, if that comes in time."""
    result = result_of(outcome)
    answer = await delegation.quick_answer(outcome.turn)
    if answer:
        result[delegation.ANSWER_KEY] = answer
    return result


def result_text(result: Json) -> str:
    return clip(json.dumps(result, ensure_ascii=False), LONGEST_RESULT)


async def _run_and_show(reply: Reply, call: ToolRequest, tools: dict[str, Tool], row_id: UUID) -> Outcome:
    try:
        if call.name not in tools:
            raise Refused(f"There is no tool “{call.name[:100]}”. There are: {', '.join(tools)}.")
        reply.tier = max(reply.tier, tools[call.name].tier)
        outcome = await run_tool(reply.caller("model"), call.name, json_of(call.arguments))
    except Refused as error:
        outcome = _failure(error)
    reply.note(outcome)
    await write(_finish_row, row_id, outcome)
    return outcome


@transaction.atomic
def _record(exchange: Exchange, name: str, arguments: dict[str, Any], outcome: Outcome) -> None:
    question = outcome.question | {"text": outcome.say} if outcome.question else {}
    exchanges.running(exchange).update(
        tier=max(exchange.tier or 1, TOOLS[name].tier),
        about_id=outcome.result.get("agentId") or exchange.about_id,
        question=timeline.storable(question),
    )
    _add_row(exchange, name, json.dumps(arguments, ensure_ascii=False), outcome)


def _failure(error: Refused) -> Outcome:
    return Outcome(str(error), {"error": str(error)})


def _add_row(exchange: Exchange, name: str, arguments: str, outcome: Outcome | None = None) -> Message:
    """With no outcome, the call shows as running."""
    data = ToolData(kind="other", input=clip(arguments, LONGEST_SHOWN))
    status = Status.STREAMING
    if outcome:
        data.output = clip(outcome.say, LONGEST_SHOWN)
        status = outcome.status
    return timeline.add(exchange.conversation_id, Kind.TOOL, name[:100], status=status, data=data, turn_id=exchange.id)


def _finish_row(row_id: UUID, outcome: Outcome) -> None:
    data = ToolData(output=clip(outcome.say, LONGEST_SHOWN))
    timeline.update(Message.objects.get(pk=row_id), status=outcome.status, data=data)
