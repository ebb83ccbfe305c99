"""An agent's state is worked out from its rows, in this one place, and never set by hand."""

from typing import Any

from agents.models import Agent, Permission, Turn
from chat.broadcast import USERS
from chat.timeline import storable


def refresh(agent: Agent, *, activity: str | None = None) -> None:
    """Save the locked agent with its true state, and announce it."""
    if not agent.closed:
        agent.state = _state(agent)
    if not agent.busy:
        agent.activity = ""
    elif activity is not None:
        agent.activity = as_activity(activity)
    agent.version += 1
    agent.save()
    if not agent.hidden:
        USERS.publish(agent.owner_id, status(agent))


def as_activity(text: str) -> str:
    return " ".join(storable(text[:400]).split())[:200]


def status(agent: Agent) -> dict[str, Any]:
    return {
        "type": "agent_status",
        "agentId": str(agent.id),
        "name": agent.name,
        "state": agent.state,
        "project": agent.project,
        "activity": agent.activity,
        "version": agent.version,
    }


def _state(agent: Agent) -> str:
    if not agent.machine.online:
        return Agent.State.OFFLINE
    if agent.turns.filter(state__in=(Turn.State.QUEUED, Turn.State.STEERING, Turn.State.RUNNING)).exists():
        if Permission.objects.filter(turn__agent=agent, answer="").exists():
            return Agent.State.WAITING
        return Agent.State.WORKING if agent.live or not agent.machine.offers.full else Agent.State.STARTING
    last = agent.turns.filter(ended_at__isnull=False).order_by("-ended_at").values_list("state", flat=True).first()
    return last if last in (Turn.State.FAILED, Turn.State.INTERRUPTED) else Agent.State.IDLE
