"""States and lists, in words that are short enough to say."""

from collections.abc import Sequence

from agents.models import Agent, Permission

MOST_LISTED = 8
STATES = {
    "starting": "is starting",
    "idle": "is idle",
    "working": "is working",
    "waiting": "is waiting for you",
    "interrupted": "was interrupted",
    "failed": "failed",
    "offline": "is offline",
    "closed": "is closed",
}


def listed(items: Sequence[str]) -> str:
    shown = list(items) if len(items) <= MOST_LISTED else [*items[:MOST_LISTED], f"{len(items) - MOST_LISTED} more"]
    return " and ".join(filter(None, (", ".join(shown[:-1]), "".join(shown[-1:]))))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def state_of(agent: Agent) -> str:
    sentence = f"{agent.name} {STATES[agent.state]}"
    if request := Permission.objects.filter(turn__agent=agent, answer="").order_by("created_at").first():
        return f"{sentence}. It wants to {request.message.data['wish']}."
    return f"{sentence} in {agent.project}" + (f": {agent.activity.rstrip('.')}." if agent.activity else ".")


def states_of(agents: Sequence[Agent]) -> str:
    return (
        f"{listed([f'{agent.name} {STATES[agent.state]}' for agent in agents])}." if agents else "No agents are open."
    )
