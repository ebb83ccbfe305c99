"""“Go on” and “continue”. With nothing read in part and nothing on hold, the words are passed on."""

from routing.instant.command import MOST_CHOICES, Call, Command, KnownAgent
from routing.instant.matching.sentences import Match
from routing.instant.matching.words import listed
from routing.questions import Choice

WAYS_TO_SAY_ALL = ("everyone", "all_work", "all_queues", "all_of_you")
CARRY_ON = "Carry on from where you were stopped."


def read_on(match: Match) -> Command | None:
    passage = match.scene.passage
    if not (passage and passage.rest):
        return None
    return match.call("last_reply", {"agent": passage.agent, "message": passage.message, "start": passage.rest})


def resume(match: Match) -> Command | None:
    scene = match.scene
    at_reset = bool(match.get("at_reset"))
    paused = [agent for agent in scene.agents if _is_paused(agent, at_reset=at_reset)]
    named = list(dict.fromkeys(match.all("agent")))
    if named:
        is_meant = any(agent in paused for agent in named)
        return _continuing(match, named, at_reset=at_reset) if is_meant else None
    if not paused:
        return None
    if any(map(match.get, WAYS_TO_SAY_ALL)):
        return _continuing(match, paused, at_reset=at_reset)
    if scene.expects_an_answer and not at_reset:
        return None
    # What was stopped together goes on together.
    if not (at_reset or all(agent.hold == "stopped" for agent in paused)):
        paused = [agent for agent in paused if agent.id == scene.focus] or paused
        if len(paused) > 1:
            return _which(match, paused)
    return _continuing(match, paused, at_reset=at_reset)


def _is_paused(agent: KnownAgent, *, at_reset: bool) -> bool:
    return agent.hold == "limit" if at_reset else agent.is_on_hold or agent.was_halted


def _continuing(match: Match, agents: list[KnownAgent], *, at_reset: bool) -> Command:
    return match.intent.command("", *(_call_for(agent, at_reset=at_reset) for agent in agents))


def _call_for(agent: KnownAgent, *, at_reset: bool) -> Call:
    if at_reset:
        return Call("continue_agent", {"agent": agent.id, "at_reset": True})
    if agent.was_halted and not agent.is_on_hold:  # it has no queue, so lifting the hold would set nothing going
        return Call("steer_agent", {"agent": agent.id, "text": CARRY_ON})
    return Call("continue_agent", {"agent": agent.id})


def _which(match: Match, agents: list[KnownAgent]) -> Command:
    names = [agent.name for agent in agents[: MOST_CHOICES - 1]]
    choices = (*(Choice(name, f"Continue {name}") for name in names), Choice("Everything", "Continue everything"))
    return match.answer(f"Continue {listed([*names, 'everything'], 'or')}?", choices)
