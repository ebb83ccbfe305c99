"""Whether a model can be the orchestrator: one real turn, with the real prompt and a tool."""

import asyncio
import time
from dataclasses import replace

from django.contrib.auth.models import User

from chat.errors import Refused
from chat.models import Conversation, Mode
from chat.runtime.background import in_thread
from chat.utils.parsing import json_of
from routing.actions import exchanges
from routing.context import Situation, empty_situation, situation_of
from routing.llm.completion import Completion
from routing.llm.failures import CHECK_ADDRESS
from routing.llm.model import Model
from routing.llm.wire import ToolRequest
from routing.orchestrator import tool_loop
from routing.router import Decision
from routing.tools import Caller, run_tool
from routing.tools.schemas import schemas_of, tools_for

REQUEST = "Use the calculate tool to work out 4817 * 7919, and tell me the result."
RESULT = str(4817 * 7919)
MOST_STEPS = 4


async def try_model(model: Model, user: User | None = None) -> str:
    """Raises Refused with what is wrong. It runs no tool but the calculator.

    With no user, the workspace is empty and the database is not read.
    """
    situation = replace(await in_thread(situation_of, user) if user else empty_situation(), model=model)
    try:
        async with asyncio.timeout(exchanges.DEADLINE.total_seconds()):
            return await _round_trip(model, situation)
    except TimeoutError as error:
        raise Refused(f"{model.name} took longer than a turn may. Choose a faster model.") from error


async def _round_trip(model: Model, situation: Situation) -> str:
    decision = Decision(REQUEST, Mode.AUTO, "orchestrator", 1, "", situation.keywords)
    step = await tool_loop.begin(situation, decision, None)
    began = time.monotonic()
    text = await step.whole()
    first_ms = (time.monotonic() - began) * 1000
    if not step.calls:
        raise Refused(_without_tools(model, text))
    tools, called = tools_for(situation), set[str]()
    for _ in range(MOST_STEPS):
        called |= {call.name for call in step.calls}
        results = [await _result_of(call, situation) for call in step.calls]
        step = Completion(model, step.followed_by(results), schemas_of(tools, situation))
        text = await step.whole()
        if not step.calls:
            break
    else:
        raise Refused(f"{model.name} kept calling tools, and never answered. Choose a stronger model.")
    if not called & tools.keys():
        raise Refused(f"{model.name} called only a tool that does not exist. Choose a stronger model.")
    answered = f"{model.name} answered in {first_ms:.0f} ms"
    if RESULT in "".join(filter(str.isdigit, text)):
        return f"{answered}, called a tool and took its result."
    return f"{answered} and called a tool, but did not give the right result, so expect mistakes. {_said(text)}"


async def _result_of(call: ToolRequest, situation: Situation) -> str:
    if call.name != "calculate":
        return "That call was not run. Use calculate."
    try:
        outcome = await run_tool(Caller(situation.user, Conversation(), "model"), call.name, json_of(call.arguments))
    except Refused as error:
        return str(error)
    return tool_loop.result_text(outcome)


def _without_tools(model: Model, text: str) -> str:
    if not text.strip():
        return f"{model.name} sent no text. {CHECK_ADDRESS}"
    return (
        f"{model.name} was asked to use a tool and called none, so it could not control agents. "
        "The model is too weak, or its server's chat template leaves tools out. "
        f"{_said(text)}"
    )


def _said(text: str) -> str:
    return f"It said: “{' '.join(text.split())[:200]}”"
