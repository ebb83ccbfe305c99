"""Work that is begun on words that are heard but not yet committed. None of it has an effect."""

import asyncio
from contextlib import suppress

from chat.errors import Refused
from chat.models import Conversation, Mode
from chat.runtime.background import in_thread
from chat.speech.clauses import Clauses
from routing.call.speaker import Speaker
from routing.llm.completion import load_client
from routing.llm.model import Model
from routing.orchestrator import agent_loop, commands, tool_loop
from routing.orchestrator.dispatch import Plan
from routing.tools import TOOLS, Caller


async def warm_up(model: Model, conversation: Conversation) -> None:
    with suppress(Refused):  # the first turn says what is wrong
        await (in_thread(agent_loop.warm_up, conversation, model) if model.is_agent else asyncio.to_thread(load_client))


async def begin_early(plan: Plan, conversation: Conversation) -> None:
    decision, model = plan.decision, plan.situation.model
    is_plain = decision.handler == "orchestrator" and not decision.racing and decision.mode != Mode.HYBRID
    if is_plain and model and not model.is_agent:
        plan.head_start = await tool_loop.begin(plan.situation, decision, conversation.id)


async def prepare_first_clause(plan: Plan, conversation: Conversation, speaker: Speaker) -> None:
    command, clauses = plan.decision.command, Clauses()
    with suppress(Refused, asyncio.CancelledError):
        if plan.head_start:
            async for piece in plan.head_start.pieces():
                if first := clauses.feed(piece):
                    speaker.prepare(first[0].spoken)
                    return
        elif command and command.answer:
            _prepare(command.answer, speaker)
        elif command and command.read_only and command.calls and TOOLS[command.calls[0].tool].read_only:
            caller = Caller(plan.situation.user, conversation, "command", plan.situation.origin)
            _prepare((await commands.run_call(caller, plan.situation, command.calls[0])).say, speaker)


def _prepare(text: str, speaker: Speaker) -> None:
    clauses = Clauses()
    for clause in (clauses.feed(text) or clauses.flush())[:1]:
        speaker.prepare(clause.spoken)
