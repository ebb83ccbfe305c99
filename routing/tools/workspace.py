"""What is going on, and moving around the page."""

from contextlib import suppress
from pathlib import PurePath
from typing import Annotated, Literal

from django.urls import reverse
from pydantic import Field

from agents.access import agent_for, machines_of, neediest_first
from agents.models import Agent, Role, Turn
from agents.policy.projects import known_projects, rescan
from agents.policy.replies import excerpt
from agents.status import beyond_state
from chat.access import conversations_of, uuids_among
from chat.actions import mark_heard, set_preferences
from chat.errors import NotFound, Refused
from chat.models import Kind
from chat.runtime.broadcast import USERS
from chat.utils.words import listed
from routing.questions import Choice, ChoiceQuestion
from routing.tools.missed import missed_by
from routing.tools.phrases import state_of
from routing.tools.quoting import LONGEST_SEQUEL, quote_of
from routing.tools.registry import Caller, Name, Outcome, tool
from routing.tools.status import overview_of, question_among, status_of

# A button sends its words as the user's, so they must all be in plain sight.
Label = Annotated[str, Field(min_length=1, max_length=80)]


@tool("coordination", read_only=True)
def list_projects(caller: Caller) -> Outcome:
    """List the projects in which an agent can start: recent folders, and repositories under the roots."""
    machines = machines_of(caller.user)
    if caller.kind != "command":
        for machine in machines:
            with suppress(Refused):  # its last scan will do
                rescan(machine)
    projects = [
        {"name": PurePath(folder).name, "directory": folder, "machine": machine.name}
        for folder, machine in known_projects(caller.user, machines).items()
    ]
    names = [project["name"] for project in projects]
    say = f"Your projects: {listed(names)}." if names else "I found no projects."
    return Outcome(say, {"projects": projects})


@tool("coordination", read_only=True)
def list_connections(caller: Caller) -> Outcome:
    """List the MCP servers that the user has set up for agents, and the roles that may use each."""
    roles = list(Role.objects.all())
    found = [
        {"name": name, "machine": machine.name, "roles": [role.name for role in roles if role.may_use(name)]}
        for machine in machines_of(caller.user)
        for name in machine.offers.connections
    ]
    names = list(dict.fromkeys(str(one["name"]) for one in found))
    say = f"Connections: {listed(names)}." if names else "No connections are set up in connections.toml."
    return Outcome(say, {"connections": found})


@tool("coordination", read_only=True)
def agent_status(caller: Caller, agent: Name = "") -> Outcome:
    """The state of the workspace: what one agent, or each, is doing, has done or is waiting for."""
    agents = _chosen(caller, agent)
    states = [
        {"name": one.name, "title": one.title, "state": one.state, "activity": one.activity, **beyond_state(one)}
        for one in agents
    ]
    say = status_of(agents[0]) if agent else overview_of(agents)
    return Outcome(say, {"agents": states, **_about(agents)}, quotes=True, passage=question_among(agents))


@tool("coordination", read_only=True, offer="never")
def current_task(caller: Caller, agent: Name = "") -> Outcome:
    """The task that one agent, or each, is working on."""
    agents = _chosen(caller, agent)
    tasks = {one.name: task for one in agents if (task := _task_of(one))}
    result = {"tasks": tasks, **_about(agents)}
    if agent and not tasks:
        return Outcome(status_of(agents[0]), result, quotes=True, passage=question_among(agents))
    sentences = [f"{name} is working on: {excerpt(task).rstrip('.')}." for name, task in tasks.items()]
    sentences += [state_of(one) for one in agents if one.name not in tasks and (one.jobs or one.waits_for_you)]
    return Outcome(" ".join(sentences) or "No agent has a task at the moment.", result, quotes=True)


@tool("coordination", read_only=True, offer="never")
def last_reply(
    caller: Caller,
    agent: Name,
    message: Annotated[Name, Field(description="The id of an earlier reply")] = "",
    start: Annotated[int, Field(ge=0, description="Where in it to go on reading")] = 0,
) -> Outcome:
    """The last thing that an agent said."""
    found = agent_for(caller.user, agent)
    replies = found.conversation.messages.filter(kind=Kind.ASSISTANT).order_by("position")
    reply = (replies.filter(pk__in=uuids_among(message)) if message else replies).last()
    if message and not reply:
        raise NotFound(f"{found.name} has no such reply.")
    if not (reply and reply.text):
        return Outcome(f"{found.name} has not said anything yet.", {"agentId": str(found.id), "reply": ""})
    quote = quote_of(reply, start=start, longest=LONGEST_SEQUEL) if start else quote_of(reply, f"{found.name} said")
    result = {"agentId": str(found.id), "reply": reply.text}
    return Outcome(quote.text or "That was all of it.", result, quotes=True, passage=quote.passage)


@tool("coordination", read_only=True)
def list_conversations(caller: Caller) -> Outcome:
    """List the user's conversations with the orchestrator, newest first."""
    newest = conversations_of(caller.user)[:100]
    found = [{"conversationId": str(one.id), "title": str(one)} for one in newest]
    titles = [one["title"] for one in found]
    return Outcome(f"Your conversations: {listed(titles)}.", {"conversations": found})


@tool("coordination", offer="never", repeatable=True)
def missed_notices(caller: Caller) -> Outcome:
    """All that needs the user, and then the notices that were neither heard nor seen, most urgent first."""
    missed = missed_by(caller.user)
    # In a call they count as delivered only once this reply has been played.
    if not caller.origin.spoken:
        mark_heard(caller.user, [notice.id for notice in missed.notices])
    notices = [{"messageId": str(notice.id), "text": notice.text} for notice in missed.notices]
    return Outcome(missed.text, {"notices": notices}, quotes=True, passage=missed.passage)


@tool("page", repeatable=True)
def open_page(
    caller: Caller,
    page: Literal["chat", "agent", "changes", "inbox", "machines", "settings", "memory", "insights"],
    agent: Name = "",
) -> Outcome:
    """Show a page on the user's screen. `agent` and `changes` need an agent."""
    result = {}
    if page in ("agent", "changes"):
        if not agent:
            raise Refused("Say which agent.")
        found = agent_for(caller.user, agent)
        result = _about([found])
        url = reverse("agent" if page == "agent" else "agent_changes", args=[found.id])
        say = f"Here is {found.name}." if page == "agent" else f"Here is what {found.name} changed."
    elif page == "chat":
        url = caller.conversation.get_absolute_url()
        say = "Back to the chat."
    else:
        url = reverse(page)
        say = f"Opening {page}."
    USERS.publish(caller.user.pk, {"type": "navigate", "url": url, "socket": caller.origin.socket})
    return Outcome(say, {"url": url, **result})


@tool("page", repeatable=True)
def switch_mode(caller: Caller, mode: Literal["auto", "quick", "full", "hybrid", "race"]) -> Outcome:
    """Change how the user's messages are routed from now on."""
    set_preferences(caller.user, mode=mode)
    return Outcome(f"Switched to {mode} mode.", {"mode": mode})


@tool("page", offer="inline_ui", repeatable=True)
def ask_user_clarification(
    caller: Caller, question: Name, choices: Annotated[list[Label], Field(min_length=2, max_length=6)]
) -> Outcome:
    """Ask the user one question, with a button for each choice. This ends your turn."""
    buttons = [Choice(choice, choice) for choice in choices]
    asked = ChoiceQuestion(choices=buttons, by_model=True)
    return Outcome(question, {"choices": choices}, question=asked.as_json())


def _chosen(caller: Caller, agent: str) -> list[Agent]:
    return [agent_for(caller.user, agent)] if agent else neediest_first(caller.user)


def _task_of(agent: Agent) -> str:
    """A turn that the agent began itself carries on the task before it."""
    turns = agent.turns.order_by("created_at")
    tasks = turns.filter(message__isnull=False).select_related("message")
    turn = tasks.filter(state=Turn.State.RUNNING).first()
    if not turn and turns.filter(state=Turn.State.RUNNING, own=True).exists():
        turn = tasks.filter(started_at__isnull=False).last()
    if not turn and not agent.waits_for_you:
        turn = tasks.filter(state=Turn.State.QUEUED).first()
    return turn.task if turn else ""


def _about(agents: list[Agent]) -> dict[str, str]:
    return {"agentId": str(agents[0].id)} if len(agents) == 1 else {}
