"""The two modes that use both the model and an agent for one message."""

import asyncio

from agents.actions.lifecycle import stop_if_running
from agents.actions.spawn import Order, Spawned, spawn_agent
from agents.actions.waiting import wait_for_turn
from agents.models import Turn
from chat.errors import Refused
from chat.runtime.background import in_thread
from routing.orchestrator import delegation, tool_loop
from routing.orchestrator.prompt import HAND_OVER_WORD
from routing.orchestrator.reply import Reply
from routing.tools import MODEL_WAIT


async def hybrid(reply: Reply) -> None:
    try:
        text = await _models_answer(reply, read_only=False)
    except Refused as error:
        problem = str(error)
        await delegation.forward(reply, because=problem[0].lower() + problem[1:])
    else:
        await reply.finish(text)


async def race(reply: Reply) -> None:
    starting = asyncio.ensure_future(in_thread(_start_reader, reply))
    model = asyncio.create_task(_models_answer(reply, read_only=True))
    agent = asyncio.create_task(_agents_answer(starting))
    left_working = False
    try:
        await asyncio.wait([model, agent], return_when=asyncio.FIRST_COMPLETED)
        if not (_won(agent) or _won(model)):
            if model.done():
                await asyncio.wait([agent], timeout=MODEL_WAIT)
            else:
                await asyncio.wait([model])
        if _won(model):
            reply.reason += ". The model answered first"
            text = model.result()
        elif _won(agent):
            reply.credit_agent()
            reply.reason += ". The agent answered first"
            text = agent.result()
        elif not agent.done():
            reply.credit_agent()
            left_working = True
            spawned = await starting
            text = f"{spawned.agent.name} is still looking into that. I'll tell you what it finds."
        else:
            raise Refused(f"Neither side could answer. {model.exception()} {agent.exception()}")
        model.cancel()
        await reply.finish(text)
    finally:
        model.cancel()
        agent.cancel()
        started, *_ = await asyncio.gather(starting, model, agent, return_exceptions=True)
        if isinstance(started, Spawned) and started.turn and not left_working:
            await in_thread(stop_if_running, started.turn)


def _won(side: asyncio.Task[str]) -> bool:
    return side.done() and not side.exception()


async def _models_answer(reply: Reply, *, read_only: bool) -> str:
    text = await tool_loop.answer_directly(reply, read_only=read_only)
    # The word is for a coding agent that stands in for the model, and so lacks that tool.
    if HAND_OVER_WORD in text.lower():
        raise Refused("The model handed it over.")
    return text


def _start_reader(reply: Reply) -> Spawned:
    text = reply.decision.text
    situation = reply.situation
    folder = delegation.folder_for(text, situation)
    if not folder:
        raise Refused("There is no project for an agent to look in.")
    order = Order(folder, text, task_key="questions", read_only=True, in_words=True, own_turn=True)
    return spawn_agent(situation.user, reply.exchange.conversation, order)


async def _agents_answer(starting: asyncio.Future[Spawned]) -> str:
    spawned = await asyncio.shield(starting)
    turn = spawned.turn
    assert turn
    while turn.state in Turn.OPEN:
        turn = await wait_for_turn(turn, MODEL_WAIT)
        # The wait returns at once while a request is open.
        await asyncio.sleep(0.5 if turn.state in Turn.OPEN else 0)
    text = await delegation.quick_answer(turn, 0)
    if turn.state != Turn.State.DONE or not turn.reply.strip():
        raise Refused(text or "The agent gave no answer.")
    return text
