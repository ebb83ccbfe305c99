"""How the agents are doing: their work and how it went, short enough to say."""

from collections.abc import Sequence

from agents.models import Agent, Turn
from agents.policy.replies import split_at_question
from agents.policy.titles import title_for
from chat.utils.words import counted, listed
from routing.passages import Passage
from routing.tools.needs import Need, Want, last_turn_of, needs_in, problem_of
from routing.tools.phrases import STATES, as_sentence, doing, gist, hold_of, in_one_line, jobs_of

LONGEST_ALONE = 200
LONGEST_AMONG_OTHERS = 100
MOST_DESCRIBED = 4


def status_of(agent: Agent) -> str:
    sentences = [_opening(agent)]
    if agent.jobs and agent.standing != "running":
        sentences.append(f"It is still running {jobs_of(agent)}.")
    sentences.append(hold_of(agent))
    request = next((need for need in _needs(agent) if need.want == Want.APPROVAL), None)
    if request:
        sentences.append(f"{request.detail}.")
    elif agent.activity:
        sentences.append(f"Now: {as_sentence(agent.activity)}")
    elif not agent.busy:
        sentences.append(_outcome(agent))
    return " ".join(filter(None, sentences))


def overview_of(agents: Sequence[Agent]) -> str:
    """Those that need the user come first, with what they wait for."""
    if not agents:
        return "No agents are open."
    needs = {agent: _needs(agent) for agent in agents}
    needy = [agent for agent in agents if needs[agent]]
    others = [agent for agent in agents if not needs[agent]]
    if len(agents) == 1:
        return status_of(agents[0]) if needy else f"{status_of(agents[0])} Nothing waits for you."
    sentences = [_in_need(needs[agent]) for agent in needy[:MOST_DESCRIBED]] or ["Nobody needs you."]
    if needy[MOST_DESCRIBED:]:
        sentences.append(f"Also waiting for you: {_names(needy[MOST_DESCRIBED:])}.")
    if len(agents) <= MOST_DESCRIBED:
        sentences.extend(map(_in_brief, others))
    else:
        sentences.extend(_by_state(others))
    return " ".join(sentences)


def question_among(agents: Sequence[Agent]) -> Passage | None:
    """The question that their status tells, if it tells nothing else that a yes could be meant for."""
    asking = [need for agent in agents for need in _needs(agent) if need.want in (Want.APPROVAL, Want.ANSWER)]
    return asking[0].passage if len(asking) == 1 else None


def _needs(agent: Agent) -> list[Need]:
    return list(needs_in(agent, LONGEST_AMONG_OTHERS))


def _opening(agent: Agent) -> str:
    state = f"{agent.name} {doing(agent)}"
    if not agent.title:
        return f"{state} in {agent.project}."
    if agent.state in (Agent.State.WORKING, Agent.State.STARTING):
        return f"{state} on “{agent.title}” in {agent.project}."
    return f"{state} in {agent.project}. Its task is “{agent.title}”."


def _outcome(agent: Agent) -> str:
    turn = last_turn_of(agent)
    if not turn:
        return "" if agent.title else "It has had no task yet."
    if turn.state == Turn.State.STOPPED:
        return "It was stopped before it finished."
    if turn.state != Turn.State.DONE:
        problem = problem_of(turn, LONGEST_ALONE)
        return problem if agent.state == turn.state else f"It {STATES[turn.state]}. {problem}".rstrip()
    body, question = split_at_question(turn.reply)
    said = gist(body, LONGEST_AMONG_OTHERS if question else LONGEST_ALONE)
    if question or agent.jobs or agent.outcome == Agent.Outcome.FAILED:
        sentences = [said and f"It said: {as_sentence(said)}", question and f"It asks: {in_one_line(question)}"]
        return " ".join(filter(None, sentences))
    finished = f"It finished, with {counted(len(agent.changed), 'file')} changed" if agent.changed else "It finished"
    return f"{finished}, and said: {as_sentence(said)}" if said else f"{finished}."


def _in_need(needs: list[Need]) -> str:
    first, *others = needs
    holds = [need.detail for need in others if need.want == Want.RELEASE]
    return " ".join([as_sentence(first.sentence), *holds])


def _in_brief(agent: Agent) -> str:
    if agent.title and agent.busy:
        return f"{agent.name} {STATES[agent.state]} on “{agent.title}”."
    turn = last_turn_of(agent) if agent.title and doing(agent) == STATES["idle"] else None
    if not turn:
        return f"{agent.name} {doing(agent)}."
    ended = "finished" if turn.state == Turn.State.DONE else "was stopped on"
    tasks = agent.turns.filter(message__isnull=False, started_at__isnull=False, created_at__lte=turn.created_at)
    latest, *earlier = list(tasks.order_by("-created_at")[:2]) or [turn]
    title = title_for(latest.task) if earlier else ""
    return f"{agent.name} {ended} “{title or agent.title}”."


def _by_state(agents: list[Agent]) -> list[str]:
    special = [agent for agent in agents if doing(agent) != STATES[agent.state]]
    plain = [agent for agent in agents if agent not in special]
    groups = {state: [agent for agent in plain if agent.state == state] for state in Agent.State.values}
    return [f"{agent.name} {doing(agent)}." for agent in special] + [
        f"{_names(group)} {STATES[state] if len(group) == 1 else f'are {state}'}."
        for state, group in groups.items()
        if group
    ]


def _names(agents: list[Agent]) -> str:
    return listed([agent.name for agent in agents])
