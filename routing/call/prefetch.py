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
from routing.orchestrator import agent_loop, calls, tool_loop
from routing.orchestrator.dispatch import Plan
from routing.tools import TOOLS, Caller


async def warm_up(model: Model, conversation: Conversation) -> None:
    with suppress(Refused):  # the first turn says what is wrong
        if model.is_agent:
            await in_thread(agent_loop.warm_up, conversation, model)
        else:
            await asyncio.to_thread(load_client)


async def begin_early(plan: Plan, conversation: Conversation) -> None:
    decision = plan.decision
    model = plan.situation.model
    is_plain = decision.handler == "orchestrator" and not decision.racing and decision.mode != Mode.HYBRID
    if is_plain and model and not model.is_agent:
        plan.head_start = await tool_loop.begin(plan.situation, decision, conversation.id)


async def prepare_first_clause(plan: Plan, conversation: Conversation, speaker: Speaker) -> None:
    command = plan.decision.command
    clauses = Clauses()
    with suppress(Refused, asyncio.CancelledError):
        if plan.head_start:
            async for piece in plan.head_start.pieces():
                ready = clauses.feed(piece)
                if ready:
                    speaker.prepare(ready[0].spoken)
                    return
        elif command and command.answer:
            _prepare(command.answer, speaker)
        elif command and command.read_only and command.calls and TOOLS[command.calls[0].tool].read_only:
            caller = Caller(plan.situation.user, conversation, "command", plan.situation.origin)
            outcome = await calls.run_call(caller, plan.situation, command.calls[0])
            _prepare(outcome.say, speaker)


def _prepare(text: str, speaker: Speaker) -> None:
    clauses = Clauses()
    ready = clauses.feed(text) or clauses.flush()
    if ready:
        speaker.prepare(ready[0].spoken)
