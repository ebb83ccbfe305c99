"""“Go on” and “continue”. With nothing read in part and nothing on hold, the words are passed on."""

from dataclasses import replace

from routing.instant.command import MOST_CHOICES, Command, KnownAgent, Scene
from routing.instant.matching.sentences import Match
from routing.instant.matching.words import listed
from routing.questions import Choice

WAYS_TO_SAY_ALL = ("everyone", "all_work", "all_queues", "all_of_you")
READING = ("read_on", "last_reply")
NO_MORE = "That was all of it."
PAST_THE_END = 10**9


def read_on(match: Match) -> Command | None:
    passage = match.scene.passage
    has_just_read = match.scene.last_intent in READING
    if not passage:
        return match.answer(NO_MORE) if match.scene.last_intent == "read_on" else None
    if not (passage.rest or has_just_read):
        return None
    # Past the end, its question is read again: the agent would take “go on” for a yes.
    reply = {"agent": passage.agent, "message": passage.message, "start": passage.rest or PAST_THE_END}
    return replace(match.call("last_reply", reply), answer="" if passage.rest else NO_MORE)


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
    if at_reset or any(map(match.get, WAYS_TO_SAY_ALL)):
        return _continuing(match, paused, at_reset=at_reset)
    if scene.expects_an_answer:
        return None
    meant = _meant_among(paused, scene)
    return _continuing(match, meant, at_reset=False) if meant else _which(match, paused)


def _meant_among(paused: list[KnownAgent], scene: Scene) -> list[KnownAgent]:
    """Empty if in doubt, as a hold may be days old, and the words may be for a reply or for another agent."""
    if scene.last_intent in READING:
        return []
    halted = [agent for agent in paused if agent.hold == "stopped"]
    in_focus = [agent for agent in paused if agent.id == scene.focus]
    if halted and scene.last_intent == "stop":  # what was stopped together goes on together
        return halted
    return [] if len(halted) > 1 else in_focus


def _is_paused(agent: KnownAgent, *, at_reset: bool) -> bool:
    return agent.hold == "limit" if at_reset else agent.can_continue


def _continuing(match: Match, agents: list[KnownAgent], *, at_reset: bool) -> Command:
    when = {"at_reset": True} if at_reset else {}
    return match.call("continue_agent", *({"agent": agent.id, **when} for agent in agents))


def _which(match: Match, agents: list[KnownAgent]) -> Command:
    if len(agents) == 1:
        return match.confirm(f"{agents[0].name} is on hold. Shall it continue?", "continue_agent", agent=agents[0].id)
    names = [agent.name for agent in agents[: MOST_CHOICES - 1]]
    choices = (*(Choice(name, f"Continue {name}") for name in names), Choice("Everything", "Continue everything"))
    return match.answer(f"Continue {listed([*names, 'everything'], 'or')}?", choices)
