"""Handing a whole message to an agent, and giving a quick answer as the reply."""

from agents.actions.turns import notice_id, report
from agents.actions.waiting import wait_for_turn
from agents.models import Agent, Turn
from chat import timeline
from chat.errors import Refused
from chat.payloads import NoticeData
from chat.runtime.background import in_thread
from chat.timeline.writer import write
from routing.context import Situation
from routing.instant import classifier, find_project
from routing.instant.command import MOST_CHOICES
from routing.models import Exchange
from routing.orchestrator.reply import Reply
from routing.questions import Choice, ProjectQuestion
from routing.tools import Outcome, run_tool

SHORT_WAIT = 3.0
ANSWER_KEY = "finished, and its answer for the user is"
NEEDED_KINDS = {"file_system": "edit", "shell": "execute", "web": "fetch"}


async def forward(reply: Reply, *, because: str = "") -> None:
    reply.credit_agent()
    if because:
        reply.reason = f"{reply.reason}. It went to an agent, as {because}"
    try:
        outcome = await _hand_over(reply)
    except Refused as error:
        reply.state = Exchange.State.REFUSED
        outcome = Outcome(str(error))
    reply.note(outcome)
    answer = await quick_answer(outcome.turn)
    await reply.finish(answer or outcome.say)


async def quick_answer(turn: Turn | None, seconds: float = SHORT_WAIT) -> str:
    """What the agent said, if it ends in time. Its notice is then not told again."""
    if not turn:
        return ""
    turn = await wait_for_turn(turn, seconds)
    if turn.state not in (Turn.State.DONE, Turn.State.FAILED):
        return ""
    await write(_mark_answered, turn)
    if turn.state == Turn.State.DONE and turn.reply.strip():
        return turn.reply.strip()
    return await in_thread(report, turn.agent, turn)


def folder_for(text: str, situation: Situation) -> str:
    """The project that the text names, else that of the agent in focus, else the last one."""
    named = situation.projects.get(find_project(text, situation.scene.projects) or "")
    if named:
        return named
    return situation.focus.directory if situation.focus else situation.last_folder


async def _hand_over(reply: Reply) -> Outcome:
    text = reply.decision.text
    situation = reply.situation
    caller = reply.caller("command")
    folder = folder_for(text, situation)
    needs = classifier.needed_capabilities(text)
    kinds = [kind for need, kind in NEEDED_KINDS.items() if need in needs]
    able = [role.name for role in situation.roles if all(role.rule_for(kind) != "deny" for kind in kinds)]
    agent = _worker(situation, folder, able)
    if agent:
        return await run_tool(caller, "steer_agent", {"agent": str(agent.id), "text": text})
    if not folder and situation.provider != "shell":
        return _which_project(text, situation)
    arguments = {"directory": folder or "~", "task": text}
    topic = reply.decision.topic
    if topic.confidence == "high" and topic.category in able and kinds:
        arguments["role"] = topic.category
    return await run_tool(caller, "spawn_agent", arguments)


def _worker(situation: Situation, folder: str, roles: list[str]) -> Agent | None:
    there = [agent for agent in situation.agents if agent.directory == folder and agent.role_id in roles]
    fit = [agent for agent in there if agent.provider != "shell" and not agent.read_only]
    if situation.focus in fit:
        return situation.focus
    # One that does not ask gets only what the user addresses to it.
    free = [agent for agent in fit if agent.asks and not agent.busy]
    return max(free, key=lambda agent: agent.addressed_at, default=None)


def _which_project(text: str, situation: Situation) -> Outcome:
    if not situation.projects:
        return Outcome("That needs an agent, and I found no project for one. Choose a folder with New Agent.")
    names = list(situation.projects)[:MOST_CHOICES]
    choices = [Choice(name, f"In {name}, {text}") for name in names]
    return Outcome("Which project?", question=ProjectQuestion(choices=choices, task=text).as_json())


def _mark_answered(turn: Turn) -> None:
    timeline.retire_notice(notice_id(turn), NoticeData(answered=True))
