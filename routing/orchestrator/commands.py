"""Carrying out an instant command."""

from dataclasses import replace

from chat.errors import Refused
from chat.models import Kind, Message, Mode
from chat.payloads import AssistantData, data_of
from chat.runtime.background import in_thread
from routing.actions import exchanges
from routing.context import Situation
from routing.instant import Call, Command
from routing.models import Exchange
from routing.orchestrator import approvals, delegation
from routing.orchestrator.reply import Reply
from routing.questions import ANSWER_TOOL, ChoiceQuestion, Confirmation
from routing.router import APPROVAL_INTENTS
from routing.tools import Caller, Outcome, run_tool

EXAMPLES = "“status”, “start an agent in” a project, “tell” an agent something, “stop”, or “open settings”"


async def obey(reply: Reply, command: Command) -> None:
    is_bare_stop = command.intent == "stop" and not (command.calls or command.choices)
    if _answers_a_request(command):
        await approvals.answer(reply, command)
    elif command.intent == "repeat":
        reply.quotes = True
        await reply.finish(await in_thread(_last_words, reply.exchange))
    elif is_bare_stop and await in_thread(_stop_reply, reply.exchange):
        await reply.finish("Stopped.")
    else:
        await _call_tools(reply, command)


async def shrug(reply: Reply) -> None:
    """What the orchestrator can say without a model."""
    if reply.decision.topic.category == "casual":
        await reply.finish("Okay.")
    else:
        await reply.finish(f"I didn't catch that as a command, and did nothing. Try {EXAMPLES}.")


async def run_call(caller: Caller, situation: Situation, call: Call) -> Outcome:
    arguments = {name: value for name, value in call.arguments.items() if value is not None}
    if "directory" in arguments:
        arguments["directory"] = situation.projects.get(arguments["directory"], arguments["directory"])
    return await run_tool(caller, call.tool, arguments)


def _answers_a_request(command: Command) -> bool:
    if command.intent == "confirm":
        return command.calls[0].tool == ANSWER_TOOL
    return command.intent in (*APPROVAL_INTENTS, "unclear")


async def _call_tools(reply: Reply, command: Command) -> None:
    said = [command.answer] if command.answer else []
    if command.choices:
        reply.question = ChoiceQuestion(choices=list(command.choices)).as_json()
    caller = reply.caller("command")
    asked = reply.situation.asked
    if command.intent == "confirm" and isinstance(asked, Confirmation):
        caller = replace(caller, confirmed=asked.confirm.mark)
    for call in command.calls:
        try:
            outcome = await run_call(caller, reply.situation, call)
        except Refused as error:
            if reply.decision.mode == Mode.HYBRID and command.tier == 2 and not command.control:
                await delegation.forward(reply, because=f"{call.tool} failed: {error}")
                return
            reply.state = Exchange.State.REFUSED
            outcome = Outcome(str(error))
        reply.note(outcome)
        said.append(outcome.say)
    await reply.finish(" ".join(said))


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
