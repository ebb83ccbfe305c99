"""Starting and managing agents."""

from typing import Annotated, Any

from pydantic import Field

from agents.access import agent_for, open_agents
from agents.actions import lifecycle, spawn
from agents.actions.queue import message_agent
from agents.actions.turns import excerpt
from agents.actions.waiting import wait_for_agent, wait_for_turn
from agents.models import Agent, Turn
from agents.policy.connections import shortfall
from chat.access import as_uuid
from chat.errors import NotFound, Refused
from chat.models import Kind
from chat.runtime.background import in_thread
from routing.actions import memory
from routing.instant.shell import explicit_command
from routing.tools.phrases import state_of, states_of
from routing.tools.registry import Caller, Name, Outcome, Text, confirmation, tool

LONGEST_WAIT = 3600


@tool("coordination", tier=3)
async def spawn_agent(
    caller: Caller,
    directory: Annotated[Name, Field(description="A project's name, or a path")],
    task: Text = "",
    provider: Annotated[Name, Field(description="Only if the user names one. `shell` runs the task as a command")] = "",
    name: Name = "",
    mode: Annotated[Name, Field(description="The provider's mode. Leave out for one that asks")] = "",
    role: Annotated[Name, Field(description="The one whose description fits best")] = "",
    lane: Annotated[Name, Field(description="Only if the user names one")] = "",
    plan: Annotated[Text, Field(description="Steps that were already agreed")] = "",
    machine: Name = "",
    task_key: Annotated[Name, Field(description="An open agent's key, to continue its work")] = "",
    context: Annotated[Text, Field(description="What was said earlier that the task depends on")] = "",
    fresh: Annotated[bool, Field(description="Never reuse an agent")] = False,
    worktree: Annotated[bool | None, Field(description="Leave out, unless the user says")] = None,
    blocking: Annotated[bool, Field(description="Wait for the result")] = False,
) -> Outcome:
    """Give a task to a coding agent in a project. An open agent with the same task key takes it; otherwise a new one
    starts. The user is told when it ends."""
    order = spawn.Order(
        directory, task, provider, name, mode, role=role, machine=machine, task_key=task_key, fresh=fresh
    )
    order.lane, order.plan, order.worktree = lane, plan, worktree
    order.by_person, order.in_words = caller.is_person, caller.kind != "api" and not explicit_command(task)
    order.context = await in_thread(
        memory.context_for, caller.conversation, task, directory.rpartition("/")[2], context
    )
    spawned = await in_thread(spawn.spawn_agent, caller.user, caller.conversation, order)
    agent, turn = await in_thread(agent_for, caller.user, spawned.agent.id), spawned.turn
    result = {**_summary(agent), "outcome": spawned.outcome, "turnId": turn and str(turn.id)}
    say = {
        "created": f"Starting {agent.name} in {agent.project}{f' on {agent.machine}' * agent.machine.dials_in}.",
        "steered": f"{agent.name} is already on that in {agent.project}, and has your message.",
        "resumed": f"{agent.name} is picking that up in {agent.project}.",
    }[spawned.outcome] + shortfall(task, agent.role, agent.machine)
    say += " It has its own worktree." * (spawned.outcome == "created" and bool(agent.branch)) + _if_offline(agent)
    if blocking and turn:
        turn = await wait_for_turn(turn, caller.may_wait(LONGEST_WAIT))
        say = excerpt(turn.reply) or await in_thread(state_of, turn.agent)
        return Outcome(say, result | {"state": turn.agent.state, "reply": turn.reply}, quotes=True)
    return Outcome(say, result, turn)


@tool("coordination", tier=4, read_only=True)
def list_agents(caller: Caller) -> Outcome:
    """List the open agents and their states."""
    agents = list(open_agents(caller.user))
    return Outcome(states_of(agents), {"agents": [_summary(agent) for agent in agents]}, quotes=True)


@tool("coordination", tier=4, read_only=True)
def read_agent(
    caller: Caller,
    agent: Name,
    turn: Annotated[Name, Field(description="A turn's id, for its messages alone")] = "",
    last: Annotated[int, Field(ge=0, le=10_000, description="How many of the newest messages")] = 0,
) -> Outcome:
    """Read an agent's messages and tool calls, oldest first, without disturbing it."""
    found = agent_for(caller.user, agent)
    rows = found.conversation.messages.order_by("-position")
    if turn:
        if not (asked := found.turns.filter(pk__in=[as_uuid(turn)]).first()):
            raise NotFound(f"{found.name} has no such turn.")
        rows = rows.filter(turn_id=asked.joined_id or asked.id) | rows.filter(pk__in=[asked.message_id])
    newest = list(rows[: last or (1000 if caller.kind == "api" else 12)])
    longest = None if caller.kind == "api" else 900
    messages = [{"messageId": str(m.id), "kind": m.kind, "status": m.status, "text": m.text[:longest]} for m in newest]
    return Outcome(state_of(found), {**_summary(found), "messages": messages[::-1]}, quotes=True)


@tool("coordination", tier=4)
def steer_agent(caller: Caller, agent: Name, text: Text) -> Outcome:
    """Send an instruction or a question to an agent. A working agent gets it at once or as its next turn."""
    found = agent_for(caller.user, agent)
    if not caller.is_person and not found.asks:
        question = confirmation("steer_agent", agent=str(found.id), text=text)
        return Outcome(f"{found.name} acts without asking. Shall I send it this? “{text}”", question=question)
    if found.provider == "shell" and caller.kind == "command":
        text = explicit_command(text.removeprefix("run ")) or text
    turn = message_agent(found, text, steer=True, asked_in=caller.conversation)
    queued = found.busy and turn.state == Turn.State.QUEUED
    say = f"{found.name} will get that after its current turn." if queued else f"Sent to {found.name}."
    return Outcome(
        say + _if_offline(found), {"agentId": str(found.id), "turnId": str(turn.id)}, None if queued else turn
    )


@tool("coordination", tier=4, read_only=True)
async def wait_agent(
    caller: Caller, agent: Name, timeout: Annotated[float, Field(ge=0, le=LONGEST_WAIT)] = 60
) -> Outcome:
    """Wait until an agent has nothing to do or needs a person, for at most `timeout` seconds."""
    found = await wait_for_agent(await in_thread(agent_for, caller.user, agent), caller.may_wait(timeout))
    reply = await in_thread(last_reply_of, found)
    return Outcome(await in_thread(state_of, found), {**_summary(found), "reply": reply}, quotes=True)


@tool("coordination", tier=4)
def stop_agent(caller: Caller, agent: Name) -> Outcome:
    """Stop what an agent is doing. It stays open, with its history."""
    found = agent_for(caller.user, agent)
    if found.closed:
        raise Refused(f"{found.name} is closed, so there is nothing to stop.")
    stopped = lifecycle.stop_agent(found)
    waiting = found.turns.filter(state__in=Turn.OPEN).count()
    say = f"Stopped {found.name}." if stopped else f"{found.name} was not doing anything."
    return Outcome(
        say + (" It goes on with its next message." if waiting else ""), {"agentId": str(found.id), "stopped": stopped}
    )


@tool("coordination", tier=4)
def close_agent(caller: Caller, agent: Name) -> Outcome:
    """End an agent's processes for good. Its history is kept."""
    found = agent_for(caller.user, agent)
    lifecycle.close_agent(found)
    return Outcome(
        f"Closed {found.name}." + " Its unmerged work is kept." * bool(found.branch and found.changed),
        {"agentId": str(found.id)},
    )


def last_reply_of(agent: Agent) -> str:
    replies = agent.conversation.messages.filter(kind=Kind.ASSISTANT).order_by("position")
    return replies.values_list("text", flat=True).last() or ""


def _if_offline(agent: Agent) -> str:
    return "" if agent.machine.online else f" {agent.machine} is offline, so that waits until it is back."


def _summary(agent: Agent) -> dict[str, Any]:
    return {
        "agentId": str(agent.id),
        "name": agent.name,
        "state": agent.state,
        "directory": agent.workplace,
        "branch": agent.branch,
        "machine": agent.machine.name,
        "provider": agent.provider,
        "model": agent.model,
        "mode": agent.mode,
        "role": agent.role_id,
        "taskKey": agent.task_key,
    }
