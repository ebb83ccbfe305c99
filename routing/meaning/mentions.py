"""The agents, providers, projects and tasks that a sentence speaks of."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from rapidfuzz.distance import JaroWinkler

from routing.instant import AGENT_NAMES, KnownAgent, Scene
from routing.instant.classifier import stem
from routing.instant.matching.templates import Fill, Search
from routing.instant.matching.words import Utterance
from routing.instant.slots import references
from routing.instant.slots.names import index
from routing.meaning.corpus import vocabulary_of
from routing.meaning.words import FILLERS, WORDS, phrase_at, skip, values_of

STATES = {
    "idle": ("idle",),
    "busy": ("starting", "working", "waiting"),
    "waiting": ("waiting",),
    "failed": ("failed", "interrupted"),
}
FIRST_NAMES = WORDS["first_names"] | {name.lower() for name in AGENT_NAMES}
LONGEST_TOPIC = 5
SHORTEST_TRADE = 5
SOUNDS_ALIKE = 0.8
DETERMINERS = ("the", "that", "this", "my", "our")


class Kind(Enum):
    NAME = auto()
    DESCRIPTION = auto()  # "the blog agent", "the dark mode one"
    HINT = auto()  # "the other one", "the idle one": as likely to be about the code
    GROUP = auto()
    PROVIDER = auto()
    STRANGER = auto()  # a first name that no agent has
    PROJECT = auto()
    TOPIC = auto()  # words of an agent's title


@dataclass(frozen=True)
class Mention:
    kind: Kind
    start: int
    end: int
    agents: tuple[KnownAgent, ...] = ()  # all of a group; otherwise the candidates
    name: str = ""  # of a provider, project or stranger
    is_sure: bool = True

    @property
    def is_someone(self) -> bool:
        return self.kind not in (Kind.PROJECT, Kind.TOPIC)


def mentions_in(search: Search) -> list[Mention]:
    found = []
    at = 0
    while at < len(search.said):
        candidates = [] if search.said.splits_a_word(at) else list(_mentions_at(search, at))
        longest = max(candidates, key=lambda mention: mention.end, default=None)
        if longest:
            found.append(longest)
        at = longest.end if longest else at + 1
    return found


def _mentions_at(search: Search, at: int) -> Iterator[Mention]:
    """Of two that are equally long, the first counts."""
    said = search.said
    scene = search.scene
    for end, agents in references.by_name(said, at, scene):
        if _is_a_plain_word(said, at, end):
            return
        yield Mention(Kind.NAME, at, end, agents)
    for end, (provider, *_) in index(tuple(scene.providers)).exact(said, at):
        if provider != "shell":
            agents = tuple(agent for agent in scene.agents if agent.provider == provider)
            yield Mention(Kind.PROVIDER, at, end, agents, provider)
    if said.word(at) in ("the", "my"):
        for end, agents in references.described(said, at, scene, near=False):
            yield Mention(Kind.DESCRIPTION, at, end, agents)
    yield from _by_trait(search, at)
    yield from _by_task(search, at)
    for end, (project, *others) in index(tuple(scene.projects)).exact(said, at):
        agents = tuple(agent for agent in scene.agents if agent.project == project)
        yield Mention(Kind.PROJECT, at, end, agents, project, is_sure=not others)
    if _may_be_a_name(said, at):
        for end, agents in references.by_name(said, at, scene, near=True):
            yield Mention(Kind.NAME, at, end, agents, is_sure=False)
    yield from _misspelt(said, at, scene)
    if (said.word(at) in FIRST_NAMES and not said.splits_a_word(at + 1)) or _is_managed(said, at):
        yield Mention(Kind.STRANGER, at, at + 1, name=said.word(at).title())
    yield from _topic(said, at, scene)


def _is_a_plain_word(said: Utterance, at: int, end: int) -> bool:
    """As in "a hazel brown" and "the Oscar nominations", but not "the Atlas branch"."""
    has_an_article = said.word(at - 1) in ("a", "an", "the") and not said.pause_at(at)
    return has_an_article and said.word(end) not in WORDS["task_nouns"] | WORDS["belongings"] | {"'s"}


def _is_managed(said: Utterance, at: int) -> bool:
    """As in "close Narger" and "merge the work of Narger", where a name was misheard."""
    verb = skip(said, 0, FILLERS)
    is_the_object = at == verb + 1 or (said.word(at - 1) == "of" and said.word(at - 2) in WORDS["task_nouns"])
    is_last = skip(said, at + 1, FILLERS) == len(said)
    return said.word(verb) in WORDS["managing"] and is_the_object and is_last and is_like_a_name(said, at)


def is_like_a_name(said: Utterance, at: int) -> bool:
    token = said.tokens[at]
    is_capital = said.text[token.start : token.end].partition("'")[0].istitle() and not token.after_pause
    is_rare = token.text not in vocabulary_of() and token.text not in WORDS["not_names"] | WORDS["times"]
    return is_capital and token.text.isalpha() and is_rare and not said.splits_a_word(at + 1)


def _misspelt(said: Utterance, at: int, scene: Scene) -> Iterator[Mention]:
    word = said.word(at)
    for agent in scene.agents:
        name = agent.name.lower()
        if word == f"{name}s" and word not in vocabulary_of():
            yield Mention(Kind.NAME, at, at + 1, (agent,))
        elif (
            JaroWinkler.similarity(word, name) >= SOUNDS_ALIKE and word not in FIRST_NAMES and is_like_a_name(said, at)
        ):
            yield Mention(Kind.NAME, at, at + 1, (agent,), is_sure=False)


def _may_be_a_name(said: Utterance, at: int) -> bool:
    """Where a word that only sounds like an agent's name is worth a question."""
    if at == skip(said, 0, FILLERS):
        return said.word(at) not in WORDS["work"] | WORDS["common"]
    is_capital = said.text[said.tokens[at].start].isupper()
    return is_capital or said.word(at - 1) in ("tell", "ask", "stop", "close", "merge")


def _by_trait(search: Search, at: int) -> Iterator[Mention]:
    said = search.said
    scene = search.scene
    end, fills = phrase_at(search, "<group>", at)
    is_listed = said.word(at) == "both" and any(references.by_name(said, at + 1, scene))
    if end > at and not is_listed:
        agents = _having(fills, scene)
        is_pair = "both" in (*values_of(fills, "quantity"), *values_of(fills, "whole"))
        if is_pair and len(agents) > 2:
            latest = _latest_first(agents, scene)[:2]
            working = {agent for agent in agents if agent.state == "working"}
            yield Mention(Kind.GROUP, at, end, latest, is_sure=set(latest) == working)
        else:
            yield Mention(Kind.GROUP, at, end, agents, is_sure=not values_of(fills, "others"))
    end, _ = phrase_at(search, "<the_coder>", at)
    if end > at:
        coders = _latest_first(
            tuple(agent for agent in scene.agents if agent.provider != "shell") or tuple(scene.agents), scene
        )
        yield Mention(Kind.DESCRIPTION, at, end, coders[:1], is_sure=len(coders) < 2)
    end, fills = phrase_at(search, "<described>", at)
    if end > at:
        is_firm = values_of(fills, "provider") or values_of(fills, "project")
        agents = _latest_first(_having(fills, scene), scene)
        if agents or not is_firm:
            yield Mention(Kind.DESCRIPTION if is_firm else Kind.HINT, at, end, agents)


def _having(fills: tuple[Fill, ...], scene: Scene) -> tuple[KnownAgent, ...]:
    states = [state for word in values_of(fills, "state") for state in STATES[str(word)]]
    providers = values_of(fills, "provider")
    projects = values_of(fills, "project")
    left_out = values_of(fills, "agent")
    if values_of(fills, "other") or values_of(fills, "others"):
        left_out += [agent for agent in scene.agents if agent.id == scene.focus]
    return tuple(
        agent
        for agent in scene.agents
        if agent not in left_out
        and (not states or agent.state in states)
        and (not providers or agent.provider in providers)
        and (not projects or agent.project in projects)
    )


def _latest_first(agents: tuple[KnownAgent, ...], scene: Scene) -> tuple[KnownAgent, ...]:
    places = {agent_id: place for place, agent_id in enumerate(scene.recent)}
    return tuple(sorted(agents, key=lambda agent: places.get(agent.id, len(places))))


def _by_task(search: Search, at: int) -> Iterator[Mention]:
    said = search.said
    if said.word(at) in ("the", "that", "my", "our"):
        for noun in range(at + 2, at + 2 + LONGEST_TOPIC):
            if said.pause_at(noun) or said.word(noun - 1) in WORDS["common"]:
                break
            if said.word(noun) in WORDS["task_nouns"]:
                found = list(_doing(said.words[at + 1 : noun], at, noun + 1, search.scene))
                is_unknown = said.word(noun) == "agent" and WORDS["not_topics"].isdisjoint(said.words[at:noun])
                yield from found or ([Mention(Kind.DESCRIPTION, at, noun + 1)] if is_unknown else [])
                break
    if said.word(at) == "the" and said.word(at + 1).endswith(("or", "er")) and len(said.word(at + 1)) > SHORTEST_TRADE:
        trade = said.word(at + 1)[:-2]  # "the translator"
        agents = tuple(agent for agent in search.scene.agents if agent.title.lower().startswith(trade))
        if agents:
            yield Mention(Kind.HINT, at, at + 2, agents, is_sure=False)
    start, _ = phrase_at(search, "<doer>", at)
    if start > at:
        for end in range(start + 1, min(start + 2 + LONGEST_TOPIC, len(said) + 1)):
            if any(stem(said.word(end - 1)) in _stems(agent.task) for agent in search.scene.agents):
                noun = said.word(end) in WORDS["task_nouns"]
                yield from _doing(said.words[start:end], at, end + noun, search.scene)
            if said.pause_at(end) or said.word(end) in ("to", "and", "that"):
                break


def _doing(words: list[str], start: int, end: int, scene: Scene) -> Iterator[Mention]:
    wanted = {stem(word) for word in words if word not in WORDS["common"] | WORDS["not_topics"]}
    shared = {agent: len(wanted & _stems(f"{agent.task} {agent.project} {agent.provider}")) for agent in scene.agents}
    most = max(shared.values(), default=0)
    if most and 2 * most >= len(wanted):
        agents = tuple(agent for agent in scene.agents if shared[agent] == most)
        is_sure = most > 1 or any(wanted & _stems(f"{one.title} {one.project} {one.provider}") for one in agents)
        yield Mention(Kind.DESCRIPTION, start, end, _latest_first(agents, scene), is_sure=is_sure)


def _topic(said: Utterance, at: int, scene: Scene) -> Iterator[Mention]:
    """One word counts only if it is in a title and stands as a noun, as in "the translation"."""
    is_a_noun = said.word(at - 1) in DETERMINERS
    if said.word(at) in WORDS["not_topics"] or (stem(said.word(at)) in _VERBS and not is_a_noun):
        return
    lengths = {}
    for agent in scene.agents:
        end = at
        while stem(said.word(end)) in _stems(agent.task) and not (end > at and said.pause_at(end)):
            end += 1
        is_enough = end - at > 1 or (is_a_noun and stem(said.word(at)) in _stems(agent.title))
        lengths[agent] = end - at if is_enough else 0
    longest = max(lengths.values(), default=0)
    if longest:
        agents = tuple(agent for agent in scene.agents if lengths[agent] == longest)
        yield Mention(Kind.TOPIC, at, at + longest, agents, is_sure=False)


@lru_cache(maxsize=1024)
def _stems(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in Utterance(text).words if word not in WORDS["common"])


_VERBS = {stem(word) for word in WORDS["work"]}
