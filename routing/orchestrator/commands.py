"""Carrying out an instant command."""

from chat.models import Kind, Message, Mode
from chat.payloads import AssistantData, data_of
from chat.runtime.background import in_thread
from chat.timeline.writer import write
from routing.actions import exchanges
from routing.actions.model_offer import offer_once
from routing.instant import Command
from routing.meaning.sentence import Sentence
from routing.models import Exchange
from routing.orchestrator import approvals, calls, delegation
from routing.orchestrator.reply import Reply
from routing.questions import ANSWER_TOOL
from routing.router import APPROVAL_INTENTS


async def obey(reply: Reply, command: Command) -> None:
    if _answers_a_request(command):
        await approvals.answer(reply, command)
    elif command.intent == Exchange.NOT_FOR_US:
        await write(exchanges.overhear, reply.exchange)
    elif command.intent == "repeat":
        reply.quotes = True
        reply.passage = reply.situation.recent.passage
        await reply.finish(await in_thread(_last_words, reply.exchange))
    elif _may_mean_the_reply(reply, command) and await in_thread(_stop_reply, reply.exchange):
        await reply.finish("Stopped.")
    else:
        await _call_tools(reply, command)


async def shrug(reply: Reply) -> None:
    """What the orchestrator says to small talk without a model."""
    await reply.finish("Okay.")


def _answers_a_request(command: Command) -> bool:
    if command.intent == "confirm":
        return command.calls[0].tool == ANSWER_TOOL
    return command.intent in (*APPROVAL_INTENTS, "unclear")


def _may_mean_the_reply(reply: Reply, command: Command) -> bool:
    """A “stop” that names nobody, with no agent at work. A background job is left for the next one."""
    if command.intent != "stop":
        return False
    scene = reply.situation.scene
    is_for_agents = any(agent.is_busy for agent in scene.agents) or Sentence(reply.decision.text, scene).mentions
    is_for_all = any(call.arguments.get("hold") for call in command.calls)
    return not (command.calls or command.choices) or not (is_for_agents or is_for_all)


async def _call_tools(reply: Reply, command: Command) -> None:
    outcomes = await calls.make(reply, command)
    errors = [outcome.say for outcome in outcomes if "error" in outcome.result]
    if errors and reply.decision.mode == Mode.HYBRID and command.tier == 2 and not command.control:
        reply.state = Exchange.State.DONE
        await delegation.forward(reply, because=f"{command.calls[0].tool} failed: {errors[0]}")
        return
    # It follows the answer to a question back, so that it does not get between the two.
    offer = await in_thread(offer_once, reply.situation.user) if command.lesson and not reply.question else ""
    await reply.finish(f"{calls.told(command, outcomes)} {offer}".rstrip())


def _last_words(exchange: Exchange) -> str:
    ours = (Kind.ASSISTANT, Kind.NOTICE)
    rows = Message.objects.filter(conversation_id=exchange.conversation_id, kind__in=ours)
    last = rows.order_by("position").last()
    if not last:
        return "I haven't said anything yet."
    data = data_of(last)
    return last.text + data.unspoken if isinstance(data, AssistantData) else last.text


def _stop_reply(exchange: Exchange) -> bool:
    """With no agent at work, “stop” means the reply that is being written."""
    others = Exchange.objects.filter(conversation_id=exchange.conversation_id, state=Exchange.State.RUNNING)
    writing = others.filter(out_of_turn=False).exclude(pk=exchange.pk).first()
    return writing is not None and exchanges.end(writing, Exchange.State.CANCELLED)
