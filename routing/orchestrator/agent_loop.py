"""A turn of the orchestrator when its model is a coding agent. The agent calls our tools itself, over MCP."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from django.db import transaction

from agents.actions.lifecycle import stop_if_running
from agents.actions.news import report
from agents.actions.queue import accepting, message_agent, queue_turn
from agents.llm_agent import stand_in_for
from agents.models import Turn
from agents.rpc import WORK
from chat.errors import Refused
from chat.models import Conversation, Kind, Message
from chat.runtime.background import in_thread
from chat.runtime.broadcast import CHANGES, Alarm
from routing.actions import exchanges
from routing.llm.model import Model
from routing.orchestrator.prompt import briefing_for
from routing.orchestrator.reply import Reply
from routing.questions import question_in
from routing.tools import Tool, offered


async def converse(reply: Reply) -> None:
    async with aclosing(_words(reply, offered())) as words:
        async for piece in words:
            if piece:
                await reply.stream(piece)
            else:
                await reply.pause()
    if reply.question:
        await reply.pause()
        await reply.finish(reply.asked.text)
    elif reply.text:
        reply.question = question_in(reply.text).as_json()
        await reply.finish()
    else:
        raise Refused("The agent that stands in for the model sent no reply. Instant commands still work.")


async def answer_directly(reply: Reply, tools: dict[str, Tool]) -> str:
    async with aclosing(_words(reply, tools)) as words:
        pieces = [piece or " " async for piece in words]
    text = "".join(pieces).strip()
    if not text:
        raise Refused("The model could not answer it alone.")
    return text


@transaction.atomic
def warm_up(conversation: Conversation, model: Model) -> None:
    agent = accepting(stand_in_for(conversation, model.agent))
    if not (agent.live or agent.busy):
        queue_turn(agent, None)


async def _words(reply: Reply, tools: dict[str, Tool]) -> AsyncGenerator[str, None]:
    """An empty piece ends a row."""
    reply.used_model = True
    turn = await in_thread(_begin, reply, set(tools))
    alarm = Alarm()
    sent: list[int] = []  # for each row, how much of it has been yielded
    try:
        with CHANGES.listening(turn.agent_id, alarm.ring), WORK.listening(turn.agent_id, alarm.ring):
            while turn.state in Turn.OPEN:
                await alarm.sleep(0.5)
                for index, text in enumerate(await in_thread(_texts, turn)):
                    if index == len(sent):
                        sent.append(0)
                        yield ""
                    if text[sent[index] :]:
                        yield text[sent[index] :]
                        sent[index] = len(text)
    finally:
        await in_thread(stop_if_running, turn)
    if turn.state != Turn.State.DONE:
        problem = await in_thread(report, turn.agent, turn)
        raise Refused(f"{problem} Instant commands still work.")
    await in_thread(_load_call_results, reply)


@transaction.atomic
def _begin(reply: Reply, tools: set[str]) -> Turn:
    assert reply.situation.model
    agent = stand_in_for(reply.exchange.conversation, reply.situation.model.agent)
    last = agent.turns.filter(message__isnull=False, state=Turn.State.DONE).order_by("ended_at").last()
    since = last.ended_at if last else None
    preamble = briefing_for(reply.situation, reply.decision, reply.exchange, tools, since)
    exchanges.running(reply.exchange).update(open_tools=sorted(tools))
    return message_agent(agent, reply.decision.text, preamble=preamble)


def _texts(turn: Turn) -> list[str]:
    # The state is read first, so that a turn which shows as ended has all of its text here.
    turn.refresh_from_db(fields=["state"])
    rows = Message.objects.filter(turn_id=turn.id, kind=Kind.ASSISTANT).order_by("position")
    return list(rows.values_list("text", flat=True))


def _load_call_results(reply: Reply) -> None:
    """What the tool calls left on the exchange."""
    stored = reply.exchange
    stored.refresh_from_db(fields=["tier", "question", "about"])
    reply.tier = max(reply.tier, stored.tier or 1)
    reply.question = stored.question
    reply.about = str(stored.about_id) if stored.about_id else None
