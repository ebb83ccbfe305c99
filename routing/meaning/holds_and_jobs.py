"""Loose words about a hold, a queue or a background job. Taken for work, they would lift the hold.

They are read only while the thing exists, and only if every word is known, so "continue with the tests" stays work.
"""

import re

from routing.instant import KnownAgent
from routing.instant.matching.words import listed
from routing.meaning import asking
from routing.meaning.mentions import Kind
from routing.meaning.reading import Reading, calling
from routing.meaning.sentence import Sentence
from routing.meaning.targets import is_left_out
from routing.meaning.words import FILLERS, WORDS, is_a_number

GOING_ON = re.compile(r"\b(?:continue|resume|unpause|retry|(?:go|carry) on|keep going|back to work|try again)\b")
LIMITS = ("limit", "limits", "reset", "resets", "quota")
JOBS = ("background", "job", "jobs")
QUEUES = ("queue", "queued")
PLAIN = WORDS["common"] | WORDS["excluding"] | FILLERS


def reading_of(sentence: Sentence) -> Reading | None:
    for read in (_about_a_hold, _about_a_job, _about_a_queue):
        reading = read(sentence)
        if reading:
            return reading
    return None


def _about_a_hold(sentence: Sentence) -> Reading | None:
    is_of_the_limit = sentence.has(*LIMITS)
    if not (GOING_ON.search(" ".join(sentence.said.words)) or (is_of_the_limit and _asks(sentence))):
        return None
    agents = [agent for agent in _named(sentence) or [] if agent.can_continue]
    timing = WORDS["waiting"] | WORDS["times"] | set(filter(is_a_number, sentence.said.words))
    if not agents or not _says_only(sentence, WORDS["going_on"] | timing):
        return None
    each = [{"agent": agent.id} for agent in agents]
    if _asks(sentence):
        return calling("status", "agent_status", *each)
    if _denies(sentence):
        planned = [{"agent": agent.id} for agent in agents if agent.will_continue]
        return calling("stop", "stop_agent", *planned) if planned else _staying(agents, "Okay.")
    if is_of_the_limit:
        return calling("continue", "continue_agent", *(one | {"at_reset": True} for one in each))
    if _besides_names(sentence) & (timing | {"when", "if"}):
        return _staying(agents, "I can continue an agent now, or when its limit resets.")
    return calling("continue", "continue_agent", *each)


def _about_a_job(sentence: Sentence) -> Reading | None:
    if not sentence.has(*WORDS["ending"]) or _asks(sentence) or _denies(sentence) or sentence.has("when", "if"):
        return None
    named = _named(sentence)
    words = set(sentence.said.words) - PLAIN - WORDS["ending"]
    readings = []
    for agent in sentence.scene.agents if named is None else named:
        for command in agent.jobs:
            its_words = set(re.findall(r"[a-z]+", command.lower()))
            if words & {*JOBS, *its_words} and _says_only(sentence, WORDS["ending"] | WORDS["job_talk"] | its_words):
                label = f"stop {agent.name}'s {command}"
                calls = calling("stop", "stop_job", {"agent": agent.id, "command": command}).calls
                readings.append(Reading("stop", calls, label=label))
    if len(readings) == 1 and sentence.has(*JOBS):
        return readings[0]
    return asking.question_back(readings, sentence.scene) if readings else None


def _about_a_queue(sentence: Sentence) -> Reading | None:
    agents = [agent for agent in _named(sentence) or [] if agent.has_queue]
    known = WORDS["removing"] | WORDS["queue_talk"]
    if len(agents) != 1 or not sentence.has(*QUEUES) or not _says_only(sentence, known):
        return None
    return Reading(
        "queue", answer=f"{agents[0].name}'s queue is in its chat, where you can edit or withdraw a message."
    )


def _named(sentence: Sentence) -> list[KnownAgent] | None:
    """None if it names nobody."""
    someone = [mention for mention in sentence.mentions if mention.is_someone]
    if not someone:
        return None
    # "All" alone is no mention, as it is seldom about agents.
    is_all_but = re.search(r"\ball (?:but|except)\b", " ".join(sentence.said.words))
    left_out = [one for one in someone if one.kind != Kind.GROUP and (is_all_but or is_left_out(sentence, one))]
    meant = [one for one in someone if one not in left_out]
    if not all(one.is_sure and (one.kind == Kind.GROUP or len(one.agents) == 1) for one in someone):
        return []
    agents = sentence.scene.agents if is_all_but else [agent for one in meant for agent in one.agents]
    return [agent for agent in dict.fromkeys(agents) if all(agent not in one.agents for one in left_out)]


def _says_only(sentence: Sentence, words: frozenset[str]) -> bool:
    return _besides_names(sentence) <= PLAIN | words


def _besides_names(sentence: Sentence) -> set[str]:
    mentioned = {at for one in sentence.mentions if one.is_someone for at in range(one.start, one.end)}
    return {word for at, word in enumerate(sentence.said.words) if at not in mentioned}


def _asks(sentence: Sentence) -> bool:
    return bool(re.search(r"\b(?:why|how|what|did|has|is|will|(?:when|so) does) ", " ".join(sentence.said.words[:3])))


def _denies(sentence: Sentence) -> bool:
    """Not in "everyone, but not Juno"."""
    words = sentence.said.words
    return any(word in ("not", "no") and not sentence.mention_at(at + 1) for at, word in enumerate(words))


def _staying(agents: list[KnownAgent], lead: str) -> Reading:
    names = listed([agent.name for agent in agents])
    return Reading("decline", answer=f"{lead} {names} {'stays' if len(agents) == 1 else 'stay'} on hold.")
