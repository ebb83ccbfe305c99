"""How the agents are doing: their work and how it went, short enough to say."""

import re
from collections.abc import Sequence

from agents.models import Agent, Permission, Turn
from agents.policy.titles import title_for
from chat import timeline
from chat.models import Kind
from chat.utils.words import counted, listed
from routing.tools.phrases import STATES, gist

LONGEST_ALONE = 200
LONGEST_AMONG_OTHERS = 100
MOST_DESCRIBED = 4
BROKEN = (Agent.State.FAILED, Agent.State.INTERRUPTED)
SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n")


def status_of(agent: Agent) -> str:
    sentences = [_opening(agent)]
    wish = _wish(agent)
    if wish:
        sentences.append(f"It wants to {wish}.")
    elif agent.activity:
        sentences.append(f"Now: {_sentence(agent.activity)}")
    elif not agent.busy:
        sentences.append(_outcome(agent))
    return " ".join(filter(None, sentences))


def overview_of(agents: Sequence[Agent]) -> str:
    """Those that need the user come first, with what they wait for."""
    if not agents:
        return "No agents are open."
    needs = {agent: _need(agent) for agent in agents}
    needy = [agent for agent in agents if needs[agent]]
    others = [agent for agent in agents if not needs[agent]]
    if len(agents) == 1:
        return status_of(agents[0]) if needy else f"{status_of(agents[0])} Nothing waits for you."
    sentences = [needs[agent] for agent in needy[:MOST_DESCRIBED]] or ["Nobody needs you."]
    if needy[MOST_DESCRIBED:]:
        sentences.append(f"Also waiting for you: {_names(needy[MOST_DESCRIBED:])}.")
    if len(agents) <= MOST_DESCRIBED:
        sentences.extend(map(_in_brief, others))
    else:
        sentences.extend(_by_state(others))
    return " ".join(sentences)


def _opening(agent: Agent) -> str:
    state = f"{agent.name} {STATES[agent.state]}"
    if not agent.title:
        return f"{state} in {agent.project}."
    if agent.state in (Agent.State.WORKING, Agent.State.STARTING):
        return f"{state} on “{agent.title}” in {agent.project}."
    return f"{state} in {agent.project}. Its task is “{agent.title}”."


def _outcome(agent: Agent) -> str:
    turn = _last_turn(agent)
    if not turn:
        return "" if agent.title else "It has had no task yet."
    if turn.state == Turn.State.STOPPED:
        return "It was stopped before it finished."
    if turn.state != Turn.State.DONE:
        problem = _problem(turn, LONGEST_ALONE)
        return problem if agent.state == turn.state else f"It {STATES[turn.state]}. {problem}".rstrip()
    finished = f"It finished, with {counted(len(agent.changed), 'file')} changed" if agent.changed else "It finished"
    said = gist(turn.reply, LONGEST_ALONE)
    if not said:
        return f"{finished}."
    question = _question(turn)
    if question and question not in said:
        said = f"{gist(turn.reply, LONGEST_AMONG_OTHERS)} It asks: {question}"
    return f"{finished}, and said: {_sentence(said)}"


def _need(agent: Agent) -> str:
    """Empty if it needs nothing from the user."""
    wish = _wish(agent)
    if wish:
        return f"{agent.name} is waiting for you: it wants to {wish}."
    turn = None if agent.busy else _last_turn(agent)
    if turn and agent.state in BROKEN:
        return f"{agent.name} {STATES[agent.state]}. {_problem(turn, LONGEST_AMONG_OTHERS)}".rstrip()
    question = _question(turn) if turn and agent.state == Agent.State.IDLE else ""
    return f"{agent.name} asks: {question}" if question else ""


def _in_brief(agent: Agent) -> str:
    if agent.title and agent.busy:
        return f"{agent.name} {STATES[agent.state]} on “{agent.title}”."
    turn = _last_turn(agent) if agent.title and agent.state == Agent.State.IDLE else None
    if not turn:
        return f"{agent.name} {STATES[agent.state]}."
    ended = "finished" if turn.state == Turn.State.DONE else "was stopped on"
    is_first = not agent.turns.filter(message__isnull=False, created_at__lt=turn.created_at).exists()
    return f"{agent.name} {ended} “{agent.title if is_first else title_for(turn.task) or agent.title}”."


def _by_state(agents: list[Agent]) -> list[str]:
    groups = {state: [agent for agent in agents if agent.state == state] for state in Agent.State.values}
    return [
        f"{_names(group)} {STATES[state] if len(group) == 1 else f'are {state}'}."
        for state, group in groups.items()
        if group
    ]


def _last_turn(agent: Agent) -> Turn | None:
    """One that only started the agent counts if it went wrong."""
    ended = agent.turns.filter(ended_at__isnull=False)
    if agent.state not in BROKEN:
        ended = ended.filter(message__isnull=False)
    return ended.order_by("ended_at").last()


def _wish(agent: Agent) -> str:
    if agent.state not in (Agent.State.WAITING, Agent.State.OFFLINE):
        return ""
    request = Permission.objects.filter(turn__agent=agent, answer="").order_by("created_at").first()
    return request.wish if request else ""


def _problem(turn: Turn, longest: int) -> str:
    error = timeline.last_row(turn.id, Kind.ERROR)
    return _sentence(gist(error.text, longest)) if error and error.text else ""


def _question(turn: Turn) -> str:
    """The question that its reply ends on, if it does."""
    if turn.state != Turn.State.DONE or not turn.reply.rstrip("*_ \n").endswith("?"):
        return ""
    return gist(SENTENCE_BREAK.split(turn.reply[-2000:].strip())[-1], LONGEST_ALONE)


def _names(agents: list[Agent]) -> str:
    return listed([agent.name for agent in agents])


def _sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?", "…")) else f"{text}."
