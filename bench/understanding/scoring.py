"""What a command does, in the words of the labels, and how that compares with what was wanted."""

from collections import Counter
from typing import NamedTuple

from routing.questions import Confirmation, ReadingQuestion, parse_question

ACTS = {
    "agent_status": "status",
    "current_task": "status",
    "review_changes": "changes",
    "stop_agent": "stop",
    "close_agent": "close",
    "merge_changes": "merge",
    "open_pull_request": "pull_request",
    "rename_agent": "rename",
    "steer_agent": "send",
    "missed_notices": "missed",
    "list_projects": "projects",
    "list_conversations": "conversations",
    "list_schedules": "reminders",
    "cancel_schedule": "cancel_reminder",
}
ANSWERS = {
    "unknown_agent": "unknown",
    "unknown_project": "unknown",
    "not_for_us": "nothing",
    "how_are_you": "greeting",
    "acknowledge": "thanks",
}
# A merge and a pull request do nothing before their own confirmation.
EFFECTS = ("send", "start", "stop", "close", "mode", "model", "rename", "remember", "forget", "remind", "take_back")


class Result(NamedTuple):
    acts: list
    asked: bool  # the acts are the first choice of a question, and nothing has happened
    is_right: bool
    wrong: list  # effects that were not wanted
    intent: str
    calls: list


def scored(command, situation, want):
    if not command:
        return Result(["thanks"], False, want == ["thanks"], [], "", [])
    intent, calls = command.intent, command.calls
    question = parse_question(command.question)
    if isinstance(question, Confirmation):
        calls = [question.confirm, *question.then]
    elif isinstance(question, ReadingQuestion) and intent == "question_back":
        intent, calls = question.readings[0].intent, question.readings[0].calls
    asked = bool(command.choices) or (bool(question) and not intent.startswith("unknown"))
    agents = {agent.id: agent for agent in situation.scene.agents}
    each = [_names_for(intent, call, agents) for call in calls] or [[ANSWERS.get(intent, intent)]]
    acts = []
    for names in each:
        acts.append(next((name for name in names if acts.count(name) < want.count(name)), names[0]))
    if "take_back" in acts:
        acts = list(dict.fromkeys(acts))
    extra = (Counter(acts) - Counter(want)).elements()
    wrong = [act for act in extra if calls and not asked and act.split()[0] in (*EFFECTS, "cancel_reminder")]
    return Result(acts, asked, sorted(acts) == sorted(want), wrong, intent, calls)


def _names_for(intent, call, agents):
    """Each way in which a label may name this call."""
    given = call.arguments
    agent = agents.get(given.get("agent"))
    if call.tool == "spawn_agent":
        project = given["directory"].rpartition("/")[2]
        return [f"start {project}", f"send {project}"]
    if call.tool == "open_page":
        verb = "changes" if given["page"] == "changes" else "open"
        return [f"{verb} {agent.name if agent else given['page']}"]
    if call.tool == "spending":
        return ["spend"]
    if call.tool == "configure_agent":
        return [f"mode {agent.name}", f"model {agent.name}"]
    act = ACTS.get(call.tool, call.tool)
    if not agent:
        return [act, intent] if intent == "take_back" else [act]
    return [f"{act} {agent.name}", f"send {agent.project}"] if act == "send" else [f"{act} {agent.name}"]
