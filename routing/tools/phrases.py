"""States and lists, in words that are short enough to say."""

import re
from collections.abc import Sequence

from agents.models import Agent, Permission, Turn
from chat.rendering.markdown import as_plain_text
from chat.utils.words import listed

BLOCK_START = re.compile(r"[#>|]|```|~~~|(?:[-*+]|\d+[.)])\s|.*\n[-=|: ]{3}")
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


def quoted_list(texts: Sequence[str]) -> str:
    return listed([f"“{text}”" for text in texts])


def gist(text: str, longest: int) -> str:
    """The start of some Markdown, as one plain line."""
    line = " ".join(as_plain_text(text[: longest * 10]).split())
    if len(line) <= longest:
        return line
    whole_words = line[:longest].rsplit(maxsplit=1)[0]
    return f"{whole_words.rstrip('.,;:')}…"


def said_by(speaker: str, words: str) -> str:
    """A heading, a list or a block of code keeps the start of its line."""
    gap = "\n\n" if BLOCK_START.match(words) else " "
    return f"{speaker} said:{gap}{words}"


def answer_of(turn: Turn, words: str) -> str:
    """An agent's first answer also says where it works, as the user has not met it yet."""
    agent = turn.agent
    is_known = agent.turns.filter(created_at__lt=turn.created_at).exists()
    return said_by(agent.name if is_known else f"{agent.name} in {agent.project}", words)


def state_of(agent: Agent) -> str:
    sentence = f"{agent.name} {STATES[agent.state]}"
    request = Permission.objects.filter(turn__agent=agent, answer="").order_by("created_at").first()
    if request:
        return f"{sentence}. It wants to {request.wish}."
    if agent.activity:
        return f"{sentence} in {agent.project}: {agent.activity.rstrip('.')}."
    return f"{sentence} in {agent.project}."


def states_of(agents: Sequence[Agent]) -> str:
    if not agents:
        return "No agents are open."
    states = [f"{agent.name} {STATES[agent.state]}" for agent in agents]
    return f"{listed(states)}."
