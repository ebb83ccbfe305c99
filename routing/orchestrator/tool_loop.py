"""The model's loop: stream its words, run the tools that it calls, and give it their results."""

import asyncio
import json
from uuid import UUID

from agents.runner.truncation import clip
from chat import timeline
from chat.errors import Refused
from chat.models import Kind, Message, Status
from chat.runtime.background import in_thread
from chat.timeline.writer import write
from chat.utils.parsing import json_of
from routing.actions.memory import words
from routing.context import Situation
from routing.instant import classifier
from routing.llm.completion import Completion
from routing.llm.failures import ModelFailed
from routing.llm.model import Json
from routing.llm.wire import ToolRequest
from routing.orchestrator import agent_loop, delegation
from routing.orchestrator.prompt import HAND_OVER_WORD, messages_for
from routing.orchestrator.reply import Reply
from routing.router import Decision
from routing.tools import Outcome, Tool, offered, run_tool
from routing.tools.schemas import schemas_of, tools_for

MOST_STEPS = 8
MOST_CALLS = 10
LONGEST_RESULT = 12_000
HAND_OVER = {
    "type": "function",
    "function": {
        "name": HAND_OVER_WORD,
        "description": "Give the message to a coding agent, because you cannot answer it.",
        "parameters": {"type": "object", "properties": {}},
    },
}


async def begin(
    situation: Situation, decision: Decision, conversation_id: UUID | None, own: UUID | None = None
) -> Completion:
    """The first step has no effect, so a call starts it before the user's turn is committed."""
    assert situation.model
    tools = tools_for(situation)
    messages = await in_thread(messages_for, situation, decision, conversation_id, own, set(tools))
    return Completion(situation.model, messages, schemas_of(tools, situation))


async def converse(reply: Reply, head_start: Completion | None) -> None:
    situation, exchange, tools = reply.situation, reply.exchange, tools_for(reply.situation)
    assert situation.model
    reply.used_model = True
    step = head_start or await begin(situation, reply.decision, exchange.conversation_id, exchange.message_id)
    outcomes: list[Outcome] = []
    try:
        for _ in range(MOST_STEPS):
            async for piece in step.pieces():
                await (reply.stream(piece) if piece else reply.take_back())
            if not step.calls:
                await _conclude(reply, step, outcomes)
                return
            await reply.pause()
            outcomes = await _run_all(reply, step, tools)
            if reply.question:
                await reply.finish(" ".join(outcome.say for outcome in outcomes))
                return
            step = Completion(situation.model, await _continued(step, outcomes), schemas_of(tools, situation))
    finally:
        step.cancel()
    last = f" Its last call gave: {outcomes[-1].say}"[:300]
    raise Refused(f"The model was still calling tools after {MOST_STEPS} steps, and was stopped.{last}")


async def answer_directly(reply: Reply, *, read_only: bool) -> str:
    """The whole answer, unsaid as yet, with no agent's help. Raises Refused if the model or a tool fails."""
    situation, exchange = reply.situation, reply.exchange
    assert situation.model
    reply.used_model = True
    direct = {name: tool for name, tool in tools_for(situation).items() if tool.tier == 2}
    tools = {name: tool for name, tool in direct.items() if tool.read_only or not read_only}
    if situation.model.is_agent:
        return await agent_loop.answer_directly(
            reply, {name: tool for name, tool in tools.items() if name in offered()}
        )
    about = (exchange.conversation_id, exchange.message_id, set(tools))
    messages = await in_thread(messages_for, situation, reply.decision, *about)
    for _ in range(MOST_STEPS):
        step = Completion(situation.model, messages, [*schemas_of(tools, situation), HAND_OVER])
        text = await step.whole()
        if text.strip() and not step.calls:
            reply.question = {"byModel": True} if "?" in text else {}
            return text
        if not step.calls or any(call.name not in tools for call in step.calls):
            break
        outcomes = await _run_all(reply, step, tools)
        if failed := [outcome.say for outcome in outcomes if "error" in outcome.result]:
            raise Refused(f"A tool failed: {failed[0]}")
        if reply.question:
            return outcomes[-1].say
        messages = await _continued(step, outcomes)
    raise Refused("The model could not answer it alone.")


async def _conclude(reply: Reply, step: Completion, outcomes: list[Outcome]) -> None:
    if step.text.strip():
        reply.question = {"byModel": True} if "?" in step.text else {}
        is_unproven = not outcomes and not reply.question and _may_claim_too_much(reply)
        await reply.finish("\n\n(No action was taken.)" if is_unproven else "")
    elif outcomes:
        reply.quotes = True
        await reply.finish(" ".join(outcome.say for outcome in outcomes))
    else:
        raise ModelFailed("The model sent an empty reply. Some servers do when a turn is too long for their context.")


def _may_claim_too_much(reply: Reply) -> bool:
    """Asked to act, a small model often just says that it has."""
    situation, text = reply.situation, reply.decision.text
    if not situation.has_small_model or classifier.is_question(text):
        return False
    names = [*(agent.name for agent in situation.agents), *situation.projects, *situation.providers]
    return bool(classifier.needed_capabilities(text) or words(text) & words(" ".join(names)))


async def _run_all(reply: Reply, step: Completion, tools: dict[str, Tool]) -> list[Outcome]:
    """A held call runs if the model insists, which it can do only once it has been told, in a later step."""
    outcomes = []
    held: dict[tuple[str, str], Outcome] = {}
    for call in step.calls[:MOST_CALLS]:
        arguments = json.loads(call.as_sent_back()["function"]["arguments"])
        same = call.name, json.dumps(arguments, sort_keys=True)
        outcome = held.get(same) or await _run(reply, call, tools)
        if outcome.status == Status.CANCELLED:
            held[same] = outcome
        outcomes.append(outcome)
    return outcomes


async def _run(reply: Reply, call: ToolRequest, tools: dict[str, Tool]) -> Outcome:
    exchange, shown = reply.exchange, {"kind": "other", "input": clip(call.arguments, 4000)}
    row = await reply.write(
        timeline.add,
        exchange.conversation_id,
        Kind.TOOL,
        call.name[:100],
        status=Status.STREAMING,
        data=shown,
        turn_id=exchange.id,
    )
    # A tool that has begun is not interrupted, so its row always says what really happened.
    return await asyncio.shield(_call(reply, call, tools, row.id))


async def _call(reply: Reply, call: ToolRequest, tools: dict[str, Tool], row_id: UUID) -> Outcome:
    try:
        if call.name not in tools:
            raise Refused(f"There is no tool “{call.name[:100]}”. There are: {', '.join(tools)}.")
        reply.tier = max(reply.tier, tools[call.name].tier)
        outcome = await run_tool(reply.caller("model"), call.name, json_of(call.arguments))
    except Refused as error:
        outcome = Outcome(str(error), {"error": str(error)})
    reply.note(outcome)
    await write(_show_result, row_id, outcome)
    return outcome


def _show_result(row_id: UUID, outcome: Outcome) -> None:
    timeline.update(Message.objects.get(pk=row_id), status=outcome.status, data={"output": clip(outcome.say, 4000)})


async def _continued(step: Completion, outcomes: list[Outcome]) -> list[Json]:
    answers = await asyncio.gather(*(delegation.quick_answer(outcome.turn) for outcome in outcomes))
    results = list(map(result_text, outcomes, answers))
    not_run = f"Not run: a step takes at most {MOST_CALLS} calls."
    return step.followed_by(results + [not_run] * len(step.calls[MOST_CALLS:]))


def result_text(outcome: Outcome, answer: str = "") -> str:
    """`answer` is an agent's, if it came in time."""
    result = {"summary": outcome.say, **outcome.result} | ({delegation.ANSWER_KEY: answer} if answer else {})
    return clip(json.dumps(result, ensure_ascii=False), LONGEST_RESULT)
